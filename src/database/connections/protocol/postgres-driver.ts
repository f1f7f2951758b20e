import { LRUCache } from 'lru-cache';
import type pg from 'pg';
import type { CancelTimer, Clock } from '../../../core/clock.ts';
import { type Connection, type Driver, type Pipeline, SERVER_EPOCH, type Statement } from '../driver.ts';
import { connectionRefusal, ConnectionLost, PlanOutdated, refuseNul } from '../failures.ts';
import { askParameterTypes, PipelineQuery } from './pipeline-query.ts';
import type { LivenessProbe } from '../liveness-probe.ts';
import { type Parameter, toParameter } from './parameters.ts';
import { PreparedStatements } from './prepared-statements.ts';
import { JSON_TYPES, type Result } from '../result.ts';
import { sendWithSettings } from './send-with-settings.ts';
import { findDroppedOptions } from './startup-options.ts';
import { HAS_EXACT_OUTPUT, setCommands } from '../transaction-settings.ts';

export interface PostgresDriverOptions {
  readonly clock: Clock;
  /** Undefined for migrations, which take as long as they take, and for the embedded database. */
  readonly statementMs: number | undefined;
  readonly liveness?: LivenessProbe | undefined;
  /** The pool is the user's own, so we neither change its sessions' settings nor end it. */
  readonly borrowed?: boolean;
  /** Other code leaves settings and roles on the pool's sessions, so each is reset before we use it. */
  readonly leftovers?: boolean;
  /** The URL's `options`, which each connection sends when it starts. */
  readonly startupOptions?: string | undefined;
}

/** What is needed of a `pg.Pool`. */
interface ClientPool {
  readonly idleCount: number;
  readonly waitingCount: number;
  connect(): Promise<pg.PoolClient>;
  end(): Promise<void>;
  on(event: 'error', listener: () => void): unknown;
}

/** What we know about one connection and its server process. */
interface Backend {
  readonly client: pg.PoolClient;
  epoch: string;
  /** Whether the server's own settings spell values exactly. */
  hasExactOutput: boolean;
  /** Undefined behind a pooler such as PgBouncer, where a session's state belongs to nobody. */
  statements?: PreparedStatements;
  readonly silences: number | undefined;
  plansMadeAt: number;
  migrationsSeen: number;
}

// A plan made for a small table scans it whole, and would be kept until the next ANALYZE however the table grew.
const PLAN_LIFETIME_MS = 5000;
// The server's own timeout should answer first. Ours is for a network that has gone silent.
const SILENCE_GRACE_MS = 2000;

const FIRST_USER_TYPE = 16_384;
const BASE_TYPES = `
  with recursive chain (place, id, base) as (
    select place, id, typbasetype from unnest($1::oid[]) with ordinality as given(id, place) join pg_type on oid = id
    union all select place, oid, typbasetype from chain join pg_type on oid = base)
  select id from chain where base = 0 order by place`;

/** Sends pipelines over the connections of a `pg.Pool`, and translates their failures. */
export class PostgresDriver implements Driver {
  readonly #pool: ClientPool;
  readonly #options: PostgresDriverOptions;
  readonly #backends = new WeakMap<pg.PoolClient, Backend>();
  readonly #parameterTypes: LRUCache<string, readonly number[]>;
  #migrationsSeen = 0;
  #open = 0;

  constructor(pool: ClientPool, options: PostgresDriverOptions) {
    this.#pool = pool;
    this.#options = options;
    this.#parameterTypes = new LRUCache({ max: 1000, ttl: 60_000, perf: options.clock });
    // The pool drops an idle connection that breaks. Without a listener, its event would end the process.
    pool.on('error', () => {});
  }

  get open(): number {
    return this.#open;
  }

  get hasIdle(): boolean {
    return this.#pool.idleCount > this.#pool.waitingCount;
  }

  async connect(): Promise<Connection> {
    const { liveness } = this.#options;
    const client = await this.#pool.connect();
    let backend = this.#backends.get(client);
    if (backend && backend.silences !== liveness?.silences) {
      client.release(true);
      return this.connect();
    }
    try {
      backend ??= await this.#initialize(client);
      if (this.#options.leftovers) await this.#submit(backend, [{ sql: 'reset all; reset role' }]);
    } catch (error) {
      client.release(true);
      throw error;
    }
    return {
      serverEpoch: backend.epoch,
      send: (pipeline) => this.#send(backend, pipeline),
      sendAlone: (statement) => this.#sendAlone(backend, statement),
      release: (options) => (options?.discard ? client.release(true) : this.#release(backend)),
    };
  }

  async close(): Promise<void> {
    if (!this.#options.borrowed) await this.#pool.end();
  }

  #release(backend: Backend): void {
    const { client, statements, plansMadeAt } = backend;
    const now = this.#options.clock.now();
    if (!statements || now - plansMadeAt < PLAN_LIFETIME_MS) return client.release();
    backend.plansMadeAt = now;
    this.#submit(backend, [{ sql: 'discard plans' }]).then(
      () => client.release(),
      () => client.release(true),
    );
  }

  async #initialize(client: pg.PoolClient): Promise<Backend> {
    // The statement in flight, or the next one, reports the same error.
    client.on('error', () => {});
    const { clock, statementMs, borrowed, liveness, startupOptions } = this.#options;
    const backend: Backend = {
      client,
      epoch: '',
      hasExactOutput: false,
      silences: liveness?.silences,
      plansMadeAt: clock.now(),
      migrationsSeen: 0,
    };
    const sql = `select pg_backend_pid() as pid, ${SERVER_EPOCH} as epoch, ${HAS_EXACT_OUTPUT} as exact`;
    const { pid, epoch, exact } = (await this.#submit(backend, [{ sql }]))[0]!.rows[0]!;
    backend.epoch = String(epoch);
    backend.hasExactOutput = exact === true;
    // A pooler makes up the process id that it announces.
    if (pid === (client as { processID?: number }).processID) {
      // Session settings are for statements that can't share a transaction with theirs, such as CREATE INDEX
      // CONCURRENTLY.
      if (!borrowed)
        await this.#submit(backend, [{ sql: setCommands('session', statementMs ?? 0).join('; ') }]);
      backend.statements = new PreparedStatements();
    } else if (startupOptions) await this.#refuseDroppedOptions(backend, startupOptions);
    this.#backends.set(client, backend);
    this.#open += 1;
    client.once('end', () => (this.#open -= 1));
    return backend;
  }

  async #refuseDroppedOptions(backend: Backend, options: string): Promise<void> {
    const [dropped] = await this.#submit(backend, [findDroppedOptions(options)]);
    if (dropped!.stored.length === 0) return;
    const names = dropped!.rows.map(({ name }) => String(name)).join(', ');
    throw connectionRefusal(
      `The pooler ignores the options that set ${names}. Remove them from DATABASE_URL or PGOPTIONS, and use ALTER ROLE … SET`,
    );
  }

  async #sendAlone(backend: Backend, statement: Statement): Promise<Result> {
    const { client, statements, hasExactOutput } = backend;
    const { borrowed, statementMs = 0 } = this.#options;
    const send = (pipeline: Pipeline): Promise<Result[]> => this.#send(backend, pipeline);
    const ownsSession = statements !== undefined && !borrowed;
    // An open transaction got the settings with its BEGIN.
    if (ownsSession || !isIdle(client)) return (await send([statement]))[0]!;
    return sendWithSettings({ send, hasExactOutput }, statement, statementMs);
  }

  /** A list parameter may be meant as an array or as JSON, so the server is first asked for the statement's types. */
  #send(backend: Backend, pipeline: Pipeline): Promise<Result[]> {
    const untyped = pipeline.findIndex(
      ({ sql, parameters }) => parameters?.some(Array.isArray) && !this.#parameterTypes.has(sql),
    );
    return untyped < 0 ? this.#submit(backend, pipeline) : this.#askAndSend(backend, pipeline, untyped);
  }

  async #askAndSend(backend: Backend, pipeline: Pipeline, untyped: number): Promise<Result[]> {
    const before = untyped === 0 ? [] : await this.#submit(backend, pipeline.slice(0, untyped));
    const statement = pipeline[untyped]!;
    const inTransaction = !isIdle(backend.client);
    refuseNul(statement.sql);
    const types = await new Promise<readonly number[]>((resolve, reject) => {
      const ended = this.#watchSilence(() => 0, reject);
      askParameterTypes(backend.client, statement.sql).then(
        (found) => {
          ended?.();
          resolve(found);
        },
        (error: Error) => {
          ended?.(error);
          reject(this.#explain(error, statement, []));
        },
      );
    });
    this.#parameterTypes.set(statement.sql, await this.#resolveDomains(backend, types));
    // Outside a transaction, the settings in the first part have ended with it, so the whole pipeline is sent.
    if (!inTransaction) return this.#send(backend, pipeline);
    return [...before, ...(await this.#send(backend, pipeline.slice(untyped)))];
  }

  async #resolveDomains(backend: Backend, types: readonly number[]): Promise<readonly number[]> {
    if (types.every((type) => type < FIRST_USER_TYPE)) return types;
    const [found] = await this.#submit(backend, [{ sql: BASE_TYPES, parameters: [`{${types.join()}}`] }]);
    return found!.stored.map(({ texts }) => Number(texts[0]));
  }

  #submit(backend: Backend, pipeline: Pipeline): Promise<Result[]> {
    return new Promise((resolve, reject) => {
      const values = pipeline.map((statement) => this.#valuesOf(statement));
      if (backend.migrationsSeen !== this.#migrationsSeen) backend.statements?.forgetAll();
      backend.migrationsSeen = this.#migrationsSeen;
      const query = new PipelineQuery(pipeline, values, backend.statements, (error, results, failed) => {
        ended?.(error);
        if (error) reject(this.#explain(error, failed, query.commands));
        else resolve(results);
      });
      const ended = this.#watchSilence(() => query.results.length, reject);
      backend.client.query(query);
    });
  }

  #valuesOf({ sql, parameters }: Statement): Parameter[] | undefined {
    refuseNul(sql);
    return parameters?.map((value, i) =>
      toParameter(
        value,
        Array.isArray(value) && JSON_TYPES.has(this.#parameterTypes.get(sql, { allowStale: true })?.[i] ?? 0),
      ),
    );
  }

  /**
   * The liveness probe detects a silent server. The timer here detects one connection that has died while others work.
   */
  #watchSilence(
    progress: () => number,
    reject: (error: Error) => void,
  ): ((failure?: Error) => void) | undefined {
    const { clock, statementMs, liveness } = this.#options;
    if (statementMs === undefined) return undefined;
    const giveUp = (error: Error): void => {
      ended(error);
      reject(error);
    };
    const watch = (seen: number): CancelTimer =>
      clock.after(statementMs + SILENCE_GRACE_MS, () => {
        if (progress() > seen) stop = watch(progress());
        else giveUp(new ConnectionLost(new Error('The server stopped answering.')));
      });
    let stop = watch(0);
    const heard = liveness?.expect(giveUp);
    const ended = (failure?: Error): void => {
      stop();
      heard?.(failure);
    };
    return ended;
  }

  #explain(
    error: Error & { routine?: string },
    failed: Statement | undefined,
    commands: readonly string[],
  ): Error {
    if (isLoss(error)) return new ConnectionLost(error);
    if (failed) this.#parameterTypes.delete(failed.sql);
    if (error.routine !== 'RevalidateCachedQuery') return failed?.explain?.(error, commands) ?? error;
    // Every connection has the old plans, and this retires them all at once.
    this.#migrationsSeen += 1;
    return new PlanOutdated(error.message, { cause: error });
  }
}

function isIdle(client: pg.PoolClient): boolean {
  return client.getTransactionStatus() === 'I';
}

function isLoss({ severity, code = '' }: Error & { severity?: string; code?: string }): boolean {
  // An error without a severity doesn't come from the server. Severities may be translated, so the codes are checked
  // too.
  return (
    severity === undefined || severity === 'FATAL' || severity === 'PANIC' || /^(57P0|25P03|080)/.test(code)
  );
}
