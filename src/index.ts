export * from './app/public.ts';
export * from './core/public.ts';
export * from './database/public.ts';
export * from './durable/public.ts';
export type * from './gateway/public.ts';
export * from './importers/openapi/public.ts';
export * from './sandbox/public.ts';
export * from './importers/tables/public.ts';
export * from './upstream/public.ts';
