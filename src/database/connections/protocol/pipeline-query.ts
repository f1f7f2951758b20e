import type pg from 'pg';
import type { Pipeline, Statement } from '../driver.ts';
import type { Parameter } from './parameters.ts';
import type { Prepared, PreparedStatements } from './prepared-statements.ts';
import { type Field, Layout, Result, type Texts } from '../result.ts';

/** The protocol's messages, as `pg` lets a custom query send them. */
interface Wire {
  readonly stream: pg.Connection['stream'];
  query(text: string): void;
  parse(message: { name?: string; text: string }): void;
  bind(message: { statement?: string; values?: readonly Parameter[] }): void;
  describe(message: { type: 'P' | 'S' }): void;
  close(message: { type: 'S'; name: string }): void;
  execute(): void;
  sync(): void;
  sendCopyFail(reason: string): void;
}

export type PipelineCallback = (error: Error | undefined, results: Result[], failed?: Statement) => void;

/** A whole pipeline as one of `pg`'s custom queries: one write, one Sync, one round trip. */
export class PipelineQuery implements pg.Submittable {
  readonly results: Result[] = [];
  readonly #pipeline: Pipeline;
  readonly #values: readonly (readonly Parameter[] | undefined)[];
  readonly #statements: PreparedStatements | undefined;
  readonly #callback: PipelineCallback;
  readonly #prepared: (Prepared | undefined)[] = [];
  readonly #simple: boolean;
  #current = new Result();
  #layout: Layout | undefined;

  /** Without `statements` nothing is prepared by name, as behind a pooler. */
  constructor(
    pipeline: Pipeline,
    values: readonly (readonly Parameter[] | undefined)[],
    statements: PreparedStatements | undefined,
    callback: PipelineCallback,
  ) {
    this.#pipeline = pipeline;
    this.#values = values;
    this.#statements = statements;
    this.#callback = callback;
    this.#simple =
      pipeline.length === 1 && !values[0]?.length && !pipeline[0]!.reused && !pipeline[0]!.isSingle;
  }

  /** The command tags of the present text's statements that have completed. */
  get commands(): readonly string[] {
    return this.#current.commands;
  }

  submit(connection: pg.Connection): void {
    const wire = connection as unknown as Wire;
    if (this.#simple) return wire.query(this.#pipeline[0]!.sql);
    wire.stream.cork();
    let unnamed: string | undefined;
    for (const [i, { sql, reused }] of this.#pipeline.entries()) {
      const prepared = (this.#prepared[i] = reused ? this.#statements?.get(sql) : undefined);
      const isNew = prepared ? prepared.sentIn !== undefined && prepared.sentIn !== this : sql !== unnamed;
      if (prepared && isNew) {
        prepared.sentIn = this;
        wire.close({ type: 'S', name: prepared.name });
      }
      if (!prepared) unnamed = sql;
      if (isNew) wire.parse({ name: prepared?.name, text: sql });
      wire.bind({ statement: prepared?.name, values: this.#values[i] });
      if (isNew || !prepared) wire.describe({ type: 'P' });
      wire.execute();
    }
    wire.sync();
    wire.stream.uncork();
  }

  handleRowDescription({ fields }: { fields: readonly Field[] }): void {
    this.#layout = Layout.of(fields);
    this.#current.fields = fields;
    const prepared = this.#prepared[this.results.length];
    if (prepared) prepared.layout = this.#layout;
  }

  handleDataRow({ fields: texts }: { fields: Texts }): void {
    const layout = this.#prepared[this.results.length]?.layout ?? this.#layout!;
    this.#current.stored.push({ layout, texts });
  }

  handleCommandComplete({ text }: { text: string }): void {
    this.#current.tag = text;
    this.#current.count = Number(text.slice(text.lastIndexOf(' ') + 1)) || 0;
    if (this.#simple) return void this.#current.commands.push(text);
    const prepared = this.#prepared[this.results.length];
    if (prepared) prepared.sentIn = undefined;
    this.results.push(this.#current);
    this.#current = new Result();
  }

  handleEmptyQuery(): void {
    this.handleCommandComplete({ text: '' });
  }

  handleError(error: Error): void {
    // The statement's types may date from before a migration, so it is prepared anew next time.
    const prepared = this.#prepared[this.results.length];
    if (prepared) prepared.sentIn = null;
    this.#callback(error, this.results, this.#pipeline[this.results.length]);
  }

  handleReadyForQuery(): void {
    this.#callback(undefined, this.#simple ? [this.#current] : this.results);
  }

  handleCopyInResponse(wire: Wire): void {
    wire.sendCopyFail('COPY FROM STDIN has nothing to read here.');
    // The server ignores a Sync while it copies.
    if (!this.#simple) wire.sync();
  }

  handleCopyData(): void {}
}

/** Asks which types a statement takes, without running it. */
export function askParameterTypes(client: pg.ClientBase, sql: string): Promise<readonly number[]> {
  return new Promise((resolve, reject) => {
    let types: readonly number[] = [];
    const onDescription = ({ dataTypeIDs }: { dataTypeIDs: number[] }): void => void (types = dataTypeIDs);
    let stopListening = (): unknown => undefined;
    const query = {
      submit(connection: pg.Connection): void {
        const wire = connection.on('parameterDescription', onDescription) as unknown as Wire;
        stopListening = () => connection.off('parameterDescription', onDescription);
        wire.stream.cork();
        wire.parse({ text: sql });
        wire.describe({ type: 'S' });
        wire.sync();
        wire.stream.uncork();
      },
      handleRowDescription() {},
      handleError: (error: Error) => {
        stopListening();
        reject(error);
      },
      handleReadyForQuery: () => {
        stopListening();
        resolve(types);
      },
    };
    client.query(query);
  });
}
