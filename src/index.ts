export * from './app/public.ts';
export * from './core/public.ts';
export * from './database/public.ts';
export * from './durable/public.ts';
export * from './gateway/public.ts';
export * from './openapi/public.ts';
export * from './sandbox/public.ts';
export * from './upstream/public.ts';
