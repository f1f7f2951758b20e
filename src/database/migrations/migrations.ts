import type { Constructor } from '@mikro-orm/core';
import type { Migration } from '@mikro-orm/migrations';
import type { EntityManager } from '@mikro-orm/postgresql';
import pg from 'pg';
import type { Runtime } from '../../core/runtime.ts';
import { StartupError } from '../../core/startup-error.ts';
import { sqlState } from '../connections/failures.ts';
import type { Server } from '../connections/server.ts';
import { withMigrationLock } from './migration-lock.ts';

/** A migration of the engine's own tables, which belong in the `breakwater` schema. */
export interface EngineMigration {
  readonly name: string;
  readonly sql: string;
}

/** A migration file of the project. It is loaded only if it has not run yet. */
export interface ProjectMigration {
  readonly name: string;
  load(): Promise<Constructor<Migration>>;
}

const PROJECT_LEDGER = 'breakwater.migrations';
const ENGINE_LEDGER = 'breakwater.engine_migrations';

const CREATE_ENGINE_LEDGER = `
  do $$ begin
    -- IF NOT EXISTS would demand the right to create schemas even where an administrator has made this one.
    if to_regnamespace('breakwater') is null then create schema breakwater; end if;
  end $$;
  create table if not exists ${ENGINE_LEDGER} (name text primary key, executed_at timestamptz not null default now())`;

export class Migrations {
  readonly #runtime: Runtime;
  readonly #server: Server;
  readonly #mayMigrate: boolean;

  constructor(runtime: Runtime, server: Server, mayMigrate: boolean) {
    this.#runtime = runtime;
    this.#server = server;
    this.#mayMigrate = mayMigrate;
  }

  async runEngine(migrations: readonly EngineMigration[]): Promise<void> {
    await this.#ifPending(ENGINE_LEDGER, migrations, async (pending) => {
      for (const { name, sql } of pending) {
        // PostgreSQL runs the statements of one text in one transaction, so a migration and its record commit together.
        const record = `insert into ${ENGINE_LEDGER} (name) values (${pg.escapeLiteral(name)})`;
        await this.#server.migrations.runOnce({ sql: `${sql}\n; ${record}` });
        this.#runtime.events.emit('database.migrated', { name });
      }
    });
  }

  async runProject(em: EntityManager, migrations: readonly ProjectMigration[]): Promise<void> {
    await this.#ifPending(PROJECT_LEDGER, migrations, async (pending) => {
      const { Migrator } = await import('@mikro-orm/migrations');
      const migrationsList = await Promise.all(
        pending.map(async (file) => ({ name: file.name, class: await file.load() })),
      );
      // Each file is its own transaction, so that one of them may opt out and build an index concurrently.
      const options = {
        migrationsList,
        tableName: PROJECT_LEDGER,
        allOrNothing: false,
        silent: true,
        snapshot: false,
      };
      em.config.set('migrations', { ...em.config.get('migrations'), ...options });

      let running = '';
      const migrator = new Migrator(em);
      migrator.on('migrating', ({ name }) => void (running = name));
      migrator.on('migrated', ({ name }) => this.#runtime.events.emit('database.migrated', { name }));
      await migrator.up().catch((cause: Error) => {
        throw new StartupError(`The migration ${running} failed:`, [cause.message], { cause });
      });
    });
  }

  async #ifPending<Named extends { name: string }>(
    ledger: string,
    migrations: readonly Named[],
    run: (pending: Named[]) => Promise<void>,
  ): Promise<void> {
    const pending = await this.#pending(ledger, migrations).catch(explainLackOfRights);
    if (pending.length === 0) return;
    if (!this.#mayMigrate) {
      throw new StartupError(
        'DATABASE_MIGRATE is false, and these migrations have not run. Run `breakwater migration up` as a role that may, with --engine-only if there is no project folder:',
        pending.map(({ name }) => name),
      );
    }
    await withMigrationLock(this.#server, this.#runtime.clock, async () => {
      await this.#server.migrations.runOnce({ sql: CREATE_ENGINE_LEDGER });
      // Another replica may have run the migrations while we waited for the lock.
      await run(await this.#pending(ledger, migrations));
    }).catch(explainLackOfRights);
  }

  async #pending<Named extends { name: string }>(
    ledger: string,
    migrations: readonly Named[],
  ): Promise<Named[]> {
    const { requests: pool } = this.#server;
    const [found] = (await pool.read({ sql: `select to_regclass('${ledger}') is not null as exists` })).rows;
    const { rows } = found?.exists ? await pool.read({ sql: `select name from ${ledger}` }) : { rows: [] };
    const done = new Set(rows.map(({ name }) => name));
    return migrations.filter(({ name }) => !done.has(name));
  }
}

function explainLackOfRights(cause: unknown): never {
  if (!['42501', '25006'].includes(sqlState(cause) ?? '')) throw cause;
  throw new StartupError(
    `Breakwater keeps its own tables in the schema breakwater, and DATABASE_URL may not make or use them. Run \`breakwater migration up\` as a role that may, with --engine-only if there is no project folder, and give this one the grants under "migration up" in Breakwater's docs/reference/commands.md:`,
    [(cause as Error).message],
    { cause },
  );
}
