export { type Access, access, signedIn } from './access.ts';
export { badInput, BreakwaterError, forbidden, notFound } from './breakwater-error.ts';
export type { Duration } from './values/duration.ts';
export type { ErrorCode } from './error-codes.ts';
export { type FromEnv, fromEnv } from './settings/settings-reader.ts';
export type { Actor } from './actor.ts';
