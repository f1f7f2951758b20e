import type { SendSql, Transaction } from 'breakwater';
import { CompiledQuery, Kysely, type Transaction as KyselyTransaction, PostgresDialect } from 'kysely';

/** For `within`. */
export function inKysely<Tables>(trx: KyselyTransaction<Tables>): SendSql {
  return (sql, parameters) => trx.executeQuery(CompiledQuery.raw(sql, parameters));
}

/** For a step. */
export function kyselyOn<Tables>(tx: Transaction): Kysely<Tables> {
  return new Kysely({ dialect: new PostgresDialect({ pool: tx.client }) });
}
