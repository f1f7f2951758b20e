import { type Generated, Kysely, PostgresDialect, type Selectable, sql } from 'kysely';
import pg from 'pg';

interface Tables {
  donations: {
    id: Generated<string>;
    cents: number;
    status: Generated<'pending' | 'paid' | 'declined' | 'refunded'>;
  };
}
export type Donation = Selectable<Tables['donations']>;

if (!process.env.DATABASE_URL) throw new Error('Set DATABASE_URL to the URL of a PostgreSQL database.');
const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL });
// Without a listener, an idle connection that the database closes would end the process.
pool.on('error', (error) => console.error(error.message));

export const db = new Kysely<Tables>({ dialect: new PostgresDialect({ pool }) });
export const kyselyOn = (pool: pg.Pool): typeof db => new Kysely({ dialect: new PostgresDialect({ pool }) });

await sql`
  create table if not exists donations (
    id uuid primary key default gen_random_uuid(),
    cents integer not null check (cents > 0),
    status text not null default 'pending'
  )`.execute(db);

export function addDonation(db: Kysely<Tables>, cents: number): Promise<Donation> {
  return db.insertInto('donations').values({ cents }).returningAll().executeTakeFirstOrThrow();
}

/** Records the provider's answer to a charge, unless the donation has moved on. */
export async function settle(db: Kysely<Tables>, id: string, paid: boolean): Promise<void> {
  await db
    .updateTable('donations')
    .set({ status: paid ? 'paid' : 'declined' })
    .where('id', '=', id)
    .where('status', '=', 'pending')
    .execute();
}
