import { LRUCache } from 'lru-cache';
import type { Statement } from '../database/connections/driver.ts';
import { decode } from '../durable/storage/stored-value.ts';
import type { Failure } from '../durable/workflows/definitions/step-options.ts';
import { FAILURE_ENTRY, parseEntryName } from '../durable/workflows/storage/step-entry.ts';
import type { Recorder } from './recorder.ts';

/** A statement's text only chooses a commit's name, and whether a crash is tried there. No result rests on it. */
const WRITTEN_TABLE =
  /\b(?:insert\s+into|(?<!\b(?:for|do|key)\s+)update|delete\s+from|merge\s+into)\s+(?:only\s+)?([\w."$]+)/gi;
const ENGINE_TABLE = 'breakwater.';
const SIGNAL_TABLE = 'breakwater.signal';

const writtenTables = new LRUCache<string, readonly string[]>({ max: 1_000 });

/** The rows that `writeRuns` sends as its two parameters. */
interface RunRow {
  readonly id: string;
  readonly status?: string;
  readonly parked?: boolean;
}

interface EntryRow {
  readonly run: string;
  readonly name: string;
  readonly status?: string;
  readonly value?: string;
  readonly facts?: { readonly kind?: string; readonly signal?: string };
}

/** Reads from one transaction's statements what it is about to commit, in words. */
export class CommitSummary {
  readonly #recorder: Recorder;
  readonly #action: number;
  readonly #tables = new Set<string>();
  readonly #runs: RunRow[] = [];
  readonly #entries: EntryRow[] = [];

  constructor(recorder: Recorder, action: number) {
    this.#recorder = recorder;
    this.#action = action;
  }

  /** Returns whether the statement may change a run. */
  add({ sql, parameters = [] }: Statement): boolean {
    if (sql.startsWith('with given as materialized') && parameters.length === 2) {
      this.#addRuns(parameters);
      return true;
    }
    const tables = tablesWrittenBy(sql);
    for (const table of tables) {
      const isSignal = table === SIGNAL_TABLE && sql.includes(`insert into ${SIGNAL_TABLE}`);
      if (isSignal || !table.startsWith(ENGINE_TABLE)) this.#tables.add(table);
    }
    return tables.some((table) => table.startsWith(ENGINE_TABLE));
  }

  /** The commit as a place for a crash. Undefined for a read, and for the engine's own bookkeeping. */
  get site(): { readonly at: string; readonly action: number } | undefined {
    const row = this.#runs.find(({ id }) => this.#entries.some(({ run }) => run === id));
    const entry = this.#entries.findLast(({ run }) => run === row?.id);
    const run = this.#recorder.runs.get(
      (row ?? (this.#tables.size > 0 ? undefined : this.#runs[0]))?.id ?? '',
    );
    const step = entry && parseEntryName(entry.name);
    if (run && step) {
      const name = `${step.direction === 'run' ? '' : `the ${step.direction === 'undo' ? 'undo' : 'watch'} of `}'${step.step}'`;
      const verb =
        entry.facts?.kind === 'transaction'
          ? 'commits'
          : entry.status === 'started'
            ? 'records the start of'
            : 'records the end of';
      return { at: `${run.name} ${verb} ${name}`, action: run.action };
    }
    if (this.#tables.size > 0)
      return { at: `${this.#committer} ${this.#changes}`, action: run?.action ?? this.#action };
    return run && { at: `${run.kind === 'request' ? 'the request' : run.name} is saved`, action: run.action };
  }

  /** Adds what the commit has done to the story. */
  noteCommitted(): void {
    const recorder = this.#recorder;
    let isNamed = false;
    for (const row of this.#runs) {
      const { name = 'a run', kind, action = this.#action } = recorder.runs.get(row.id) ?? {};
      for (const entry of this.#entries.filter(({ run }) => run === row.id)) {
        const text = kind === 'workflow' ? describeEntry(name, entry) : undefined;
        if (text) recorder.note(action, text);
        isNamed ||= kind === 'workflow' && entry.facts?.kind === 'transaction';
      }
      if (kind !== 'workflow' && kind !== 'task') continue;
      if (row.parked)
        recorder.note(action, kind === 'task' ? `${name} becomes a dead letter` : `${name} is parked`);
      else if (kind === 'workflow' && (row.status === 'done' || row.status === 'undone')) {
        if (recorder.world.count(`end ${row.id} ${row.status}`) === 1)
          recorder.note(action, `${name} is ${row.status}`);
      }
    }
    if (!isNamed && this.#tables.size > 0)
      recorder.note(this.site!.action, `${this.#committer} ${this.#changes}`);
  }

  get #committer(): string {
    const run = this.#recorder.runs.get(this.#entries[0]?.run ?? '');
    return run && run.kind !== 'request' ? run.name : 'a transaction';
  }

  get #changes(): string {
    const tables = [...this.#tables].filter((table) => table !== SIGNAL_TABLE);
    const parts = [
      tables.length > 0 && `changes ${tables.join(', ')}`,
      this.#tables.has(SIGNAL_TABLE) && 'sends a signal',
    ];
    return parts.filter(Boolean).join(' and ');
  }

  #addRuns(parameters: readonly unknown[]): void {
    const [runs, entries] = parameters.map((json) => JSON.parse(String(json)) as unknown) as [
      RunRow[],
      EntryRow[],
    ];
    // The only runs that nobody has announced are those of keyed requests.
    for (const { id } of runs) this.#recorder.addRun({ id, kind: 'request', name: 'request' }, this.#action);
    this.#runs.push(...runs);
    this.#entries.push(...entries);
  }
}

/** Calls are left out, because the story has told them already when they were sent. */
function describeEntry(workflow: string, { name, status, value, facts }: EntryRow): string | undefined {
  if (name === FAILURE_ENTRY && value) {
    const { step, reason } = decode<Failure>(value);
    return `${workflow} fails${step ? ` at '${step}'` : ''} (${reason})`;
  }
  const { direction, step } = parseEntryName(name) ?? {};
  if (!step) return undefined;
  if (facts?.kind === 'transaction' && status === 'done')
    return `${workflow} commits ${direction === 'undo' ? 'the undo of ' : ''}'${step}'`;
  if (facts?.kind !== 'signal') return undefined;
  if (status === 'started') return `${workflow} waits at '${step}'`;
  return facts.signal ? `${workflow} gets its signal at '${step}'` : `${workflow} times out at '${step}'`;
}

function tablesWrittenBy(sql: string): readonly string[] {
  let tables = writtenTables.get(sql);
  if (!tables) {
    tables = [...sql.matchAll(WRITTEN_TABLE)].map(([, name]) =>
      name!.replaceAll('"', '').replace(/^public\./, ''),
    );
    writtenTables.set(sql, tables);
  }
  return tables;
}
