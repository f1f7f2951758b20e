import type { SendSql } from 'breakwater';

/** For `within`. The method is safe here, because every value is sent as a parameter. */
export function inPrisma(trx: {
  $executeRawUnsafe(sql: string, ...values: string[]): Promise<number>;
}): SendSql {
  return (sql, parameters) => trx.$executeRawUnsafe(sql, ...parameters);
}
