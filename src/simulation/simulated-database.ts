import type { Runtime } from '../core/runtime.ts';
import type { Connection, Driver, Pipeline, Statement } from '../database/connections/driver.ts';
import type { Result } from '../database/connections/result.ts';
import type { Database } from '../database/database.ts';
import { CommitSummary } from './commit-summary.ts';
import type { Recorder } from './recorder.ts';
import { resetDatabase } from './reset-database.ts';
import { forever, isStopped } from './world/stopped-runtimes.ts';

/** The name of the pauses of a replica that is starting. */
export const STARTING = 'starting';

/** The migrated embedded database, which outlives every replica and every history. */
export interface SharedDatabase {
  readonly database: Database;
  readonly connection: Connection;
}

/**
 * One history's use of the embedded database. A replica sees a pool of connections, but each transaction first pauses,
 * and then has the only real connection to itself. Each commit is a place for a crash.
 */
export class SimulatedDatabase {
  /** Rises with each statement of a replica that may change a run. */
  runChanges = 0;
  isStarting = false;
  readonly #shared: SharedDatabase;
  readonly #recorder: Recorder;
  readonly #crash: () => void;
  #isInUse = false;

  constructor(shared: SharedDatabase, recorder: Recorder, crash: () => void) {
    this.#shared = shared;
    this.#recorder = recorder;
    this.#crash = crash;
  }

  /** True while a transaction is open and waits for a timer. `query` must not be called then. */
  get isInUse(): boolean {
    return this.#isInUse;
  }

  async reset(isPristine: boolean): Promise<void> {
    const { world } = this.#recorder;
    await this.rollBack();
    await resetDatabase((...call) => this.query(...call), isPristine);
    await this.query('select setseed($1)', [world.random('setseed')]);
    this.#shared.database.embeddedServer!.drawRandomBytesFrom(() =>
      Math.floor(world.random('database') * 256),
    );
  }

  /** Ends the transaction that a crashed replica has left open. */
  async rollBack(): Promise<void> {
    await this.query('rollback');
    this.#isInUse = false;
  }

  /** For the simulation's own statements, which never pause. */
  async query<Row>(sql: string, parameters?: readonly unknown[]): Promise<Row[]> {
    const statement = { sql, parameters, reused: parameters !== undefined };
    const [result] = await this.#recorder.world.untracked(() => this.#shared.connection.send([statement]));
    return result!.rows as Row[];
  }

  open(runtime: Runtime): Database {
    const driver: Driver = {
      open: 1,
      hasIdle: true,
      connect: () => this.#connect(runtime),
      close: async () => {},
    };
    return this.#shared.database.reopen(runtime, driver);
  }

  async #connect(runtime: Runtime): Promise<Connection> {
    const recorder = this.#recorder;
    const { action } = recorder;
    if (isStopped(runtime)) return forever();
    const name = this.isStarting ? STARTING : 'database';
    await recorder.world.pause(name, action, () => !this.#isInUse && !isStopped(runtime));
    this.#isInUse = true;
    const { connection } = this.#shared;
    let summary = new CommitSummary(recorder, action);
    let isInTransaction = false;

    const send = async (pipeline: Pipeline, work: () => Promise<Result[]>): Promise<Result[]> => {
      if (isStopped(runtime)) return forever();
      const last = pipeline.at(-1)?.sql;
      isInTransaction =
        (isInTransaction || pipeline.some(({ sql }) => /^begin\b/.test(sql))) && last !== 'commit';
      for (const statement of pipeline) if (summary.add(statement)) this.runChanges += 1;
      const committing = isInTransaction || last === 'rollback' ? undefined : summary;
      if (!isInTransaction) summary = new CommitSummary(recorder, action);
      return committing ? this.#commit(committing, work) : recorder.world.real(work);
    };
    const unlessStopped = <T>(sending: Promise<T>): Promise<T> =>
      sending.finally(() => (isStopped(runtime) ? forever() : undefined));
    return {
      serverEpoch: connection.serverEpoch,
      send: (pipeline) => unlessStopped(send(pipeline, () => connection.send(pipeline))),
      sendAlone: async (statement) =>
        (
          await unlessStopped(
            send([statement], async () => [await connection.sendAlone(prepared(statement))]),
          )
        )[0]!,
      release: () => {
        if (!isStopped(runtime)) this.#isInUse = false;
      },
    };
  }

  async #commit(summary: CommitSummary, work: () => Promise<Result[]>): Promise<Result[]> {
    const recorder = this.#recorder;
    const { site } = summary;
    const fault = site && recorder.faultAt('commit', site.at, site.action);
    const crash = (text: string): Promise<never> => {
      recorder.strike(fault!);
      recorder.note(site!.action, text, true);
      this.#crash();
      return forever();
    };
    if (fault?.fault === 'crash' && fault.when === 'before')
      return crash(`the replica crashes before ${site!.at}`);
    const results = await recorder.world.real(work);
    if (!site) return results;
    recorder.world.lastAction = site.action;
    const told = recorder.events.length;
    summary.noteCommitted();
    if (fault?.fault !== 'crash') return results;
    return crash(
      recorder.events.length > told ? 'the replica crashes' : `the replica crashes after ${site.at}`,
    );
  }
}

/** The engine doesn't prepare its statements without parameters, but here they come so often that planning them would dominate. */
function prepared(statement: Statement): Statement {
  const isEngines = /^(with|select) /.test(statement.sql) && statement.sql.includes('breakwater.');
  return isEngines && !statement.sql.includes(';') ? { ...statement, reused: true } : statement;
}
