import type { Db } from '../database/db.ts';
import type { Caller } from './auth/caller.ts';

/** Every resolver's third argument. A project adds to it with the `context` option and `declare module`. */
export interface Context {
  readonly db: Db;
  /** Null without a token, which only a `@public` field ever sees. */
  readonly caller: Caller | null;
}
