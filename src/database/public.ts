export type { Db } from './db.ts';
export type { Transaction } from './transaction.ts';
