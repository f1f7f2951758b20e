import type { SendSql, Transaction } from 'breakwater';
import { type SQL, sql } from 'drizzle-orm';
import { drizzle, type NodePgDatabase } from 'drizzle-orm/node-postgres';

/** For `within`. Drizzle numbers parameters itself, so each `$1` is replaced with its value. */
export function inDrizzle(trx: { execute(query: SQL): Promise<unknown> }): SendSql {
  return (text, parameters) => {
    const parts = text.split(/\$(\d+)/);
    return trx.execute(sql.join(parts.map((part, i) => (i % 2 ? parameters[+part - 1] : sql.raw(part)))));
  };
}

/** For a step. */
export function drizzleOn(tx: Transaction): NodePgDatabase {
  return drizzle(tx.client);
}
