import { CompiledQuery } from 'kysely';
import { breakwater } from './breakwater.ts';
import { collect } from './collect.ts';
import { addDonation, db } from './database.ts';

export async function donate(cents: number): Promise<string> {
  return db.transaction().execute(async (trx) => {
    const { id } = await addDonation(trx, cents);
    const send = (sql: string, values: string[]) => trx.executeQuery(CompiledQuery.raw(sql, values));
    await breakwater.within(send, (tx) => collect.enqueue(tx, { id, cents }, { id }));
    return id;
  });
}
