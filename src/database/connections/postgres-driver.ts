import { createPostgreSqlTypeParsers } from '@mikro-orm/postgresql';
import pg from 'pg';
import { parse as parseArray } from 'postgres-array';
import type { Clock } from '../../core/clock.ts';
import {
  type Connection,
  type Driver,
  type Result,
  type Row,
  SERVER_EPOCH,
  type Statement,
} from './driver.ts';
import { ConnectionLost, PlanOutdated, refuseNul } from './failures.ts';

export interface PostgresDriverOptions {
  readonly clock: Clock;
  /** Undefined for migrations, which take as long as they take. */
  readonly statementMs: number | undefined;
  /** The pool is the user's own, so its sessions' settings and its end are not ours to decide. */
  readonly borrowed?: boolean;
}

interface Backend {
  readonly epoch: string;
  /** False behind a pooler such as PgBouncer, where a session's state belongs to nobody. */
  readonly direct: boolean;
  plansMadeAt: number;
}

// The server keeps each plan for as long as the connection lives.
const MAX_PREPARED_STATEMENTS = 200;
// A plan made for a small table scans it whole, and would be kept until the next ANALYZE however the table grew.
const PLAN_LIFETIME_MS = 5000;
// The server's own timeout should answer first. Ours is for a network that has gone silent.
const SILENCE_GRACE_MS = 2000;

export function clientOptions(url: string, connectMs: number): pg.ClientConfig {
  const types = new pg.TypeOverrides();
  for (const [oid, parser] of Object.entries(createPostgreSqlTypeParsers((text) => parseArray(text)))) {
    types.setTypeParser(Number(oid), parser);
  }
  return {
    connectionString: url,
    types,
    connectionTimeoutMillis: connectMs,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
    fallback_application_name: 'breakwater',
  };
}

export class PostgresDriver implements Driver {
  readonly #pool: pg.Pool;
  readonly #options: PostgresDriverOptions;
  readonly #backends = new WeakMap<pg.PoolClient, Backend>();
  readonly #statementNames = new Map<string, string>();
  #namePrefix = newNamePrefix();

  constructor(pool: pg.Pool, options: PostgresDriverOptions) {
    this.#pool = pool;
    this.#options = options;
    // The pool drops an idle connection that breaks; unheard, the event would end the process.
    pool.on('error', () => {});
  }

  async connect(): Promise<Connection> {
    const client = await this.#pool.connect();
    const backend = this.#backends.get(client) ?? (await this.#meet(client));
    return {
      serverEpoch: backend.epoch,
      run: (statement) => this.#run(client, statement, backend.direct),
      release: (options) => (options?.discard ? client.release(true) : this.#giveBack(client, backend)),
    };
  }

  async close(): Promise<void> {
    if (!this.#options.borrowed) await this.#pool.end();
  }

  #giveBack(client: pg.PoolClient, backend: Backend): void {
    const now = this.#options.clock.now();
    if (!backend.direct || now - backend.plansMadeAt < PLAN_LIFETIME_MS) return client.release();
    backend.plansMadeAt = now;
    this.#run(client, { sql: 'discard plans' }).then(
      () => client.release(),
      () => client.release(true),
    );
  }

  async #meet(client: pg.PoolClient): Promise<Backend> {
    // The statement in flight, or the next one, reports the same error.
    client.on('error', () => {});
    try {
      const { rows } = await this.#run(client, {
        sql: `select pg_backend_pid() as pid, ${SERVER_EPOCH} as epoch`,
      });
      // A pooler makes up the process id that it announces.
      const direct = rows[0]?.pid === (client as { processID?: number }).processID;
      const { statementMs, borrowed } = this.#options;
      if (direct && !borrowed)
        await this.#run(client, { sql: `set statement_timeout = ${statementMs ?? 0}` });
      const backend = { direct, epoch: String(rows[0]?.epoch), plansMadeAt: this.#options.clock.now() };
      this.#backends.set(client, backend);
      return backend;
    } catch (error) {
      client.release(true);
      throw error;
    }
  }

  #run(client: pg.PoolClient, { sql, parameters, reused }: Statement, mayPrepare = false): Promise<Result> {
    return new Promise((resolve, reject) => {
      refuseNul(sql);
      const { clock, statementMs } = this.#options;
      const giveUp = (): void => reject(new ConnectionLost(new Error('The server stopped answering.')));
      const cancelTimer =
        statementMs === undefined ? undefined : clock.after(statementMs + SILENCE_GRACE_MS, giveUp);
      const name = reused && mayPrepare ? this.#nameFor(sql) : undefined;
      const query = new pg.Query<Row>(sql, parameters as unknown[], (error, answer) => {
        cancelTimer?.();
        if (error) reject(this.#explain(error, name));
        else resolve(toResult(answer));
      });
      // Named afterwards, because pg makes a slow copy of any options that it is given.
      client.query(Object.assign(query, { name }));
    });
  }

  #explain(error: Error & { routine?: string }, statementName: string | undefined): Error {
    if (isLoss(error)) return new ConnectionLost(error);
    if (!statementName || error.routine !== 'RevalidateCachedQuery') return error;
    // Every connection has the old plan, and new names retire them all at once.
    if (statementName.startsWith(this.#namePrefix)) {
      this.#namePrefix = newNamePrefix();
      this.#statementNames.clear();
    }
    return new PlanOutdated(error.message, { cause: error });
  }

  #nameFor(sql: string): string | undefined {
    const names = this.#statementNames;
    if (!names.has(sql) && names.size < MAX_PREPARED_STATEMENTS)
      names.set(sql, this.#namePrefix + names.size);
    return names.get(sql);
  }
}

function toResult(answer: pg.QueryResult<Row> | pg.QueryResult<Row>[]): Result {
  if (!Array.isArray(answer)) return { rows: answer.rows, count: answer.rowCount ?? 0 };
  return { rows: answer.flatMap(({ rows }) => rows), count: answer.at(-1)?.rowCount ?? 0 };
}

/** Random, as other drivers may share a borrowed pool's connections. */
function newNamePrefix(): string {
  return `breakwater_${crypto.randomUUID().slice(0, 8)}_`;
}

function isLoss(error: Error & { severity?: string; code?: string }): boolean {
  // Without a severity it isn't the server speaking; a TypeError is a parameter that couldn't be written.
  if (error.severity === undefined) return error.name !== 'TypeError';
  // Severities are translated, so the codes that end a session are named too.
  return (
    error.severity === 'FATAL' || error.severity === 'PANIC' || /^(57P0|25P03|080)/.test(error.code ?? '')
  );
}
