import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { types } from 'node:util';
import { deserialize, serialize } from 'node:v8';
import { systemClock } from '../core/clock.ts';
import { StartupError } from '../core/startup-error.ts';
import { copyData, isPlainObject } from '../core/values/plain-data.ts';
import type { StandIn } from './stand-in.ts';

/** A save is followed by a pause this many times as long, so that a large state can't slow the application down. */
const PAUSE_FACTOR = 20;
/** A save that is quicker than this needs no pause. */
const QUICK_SAVE_MS = 10;

interface Saved {
  readonly port: number;
  readonly starts: number;
  /** Absent while the state is as `state()` made it, so that an edit of that function takes effect. */
  readonly state?: Buffer;
}

/** The file that carries one provider's port and state from one start to the next. */
export class SavedProvider {
  /** The port of the last start, to which the links that the provider has handed out point. */
  readonly port: number | undefined;
  /** How often the provider has started before. */
  readonly starts: number;
  readonly state: unknown;
  readonly #standIn: StandIn;
  readonly #file: string;
  readonly #untouched: Buffer | undefined;
  #endPause: (() => void) | undefined;
  #warned = false;

  constructor(folder: string, standIn: StandIn, index: number) {
    this.#standIn = standIn;
    this.#file = join(folder, `${encodeURIComponent(standIn.name)}-${index}`);
    const fresh = standIn.createState();
    this.#untouched = this.#serialize(fresh);
    try {
      const saved = read(this.#file);
      this.port = saved?.port;
      this.starts = saved?.starts ?? 0;
      this.state =
        saved?.state === undefined ? fresh : withNewFields(deserialize(saved.state), fresh, standIn);
    } catch (cause) {
      const problem = `${String(cause)}. Delete that file to start the stand-in afresh.`;
      throw new StartupError(`${standIn.name}'s state in ${this.#file} can't be read:`, [problem], { cause });
    }
  }

  /** Saves at once, or at the end of the pause after a slow save. */
  save(port: number): void {
    if (this.#endPause) return;
    const began = systemClock.now();
    this.flush(port);
    const took = systemClock.now() - began;
    if (took > QUICK_SAVE_MS) this.#endPause = systemClock.after(took * PAUSE_FACTOR, () => this.flush(port));
  }

  flush(port: number): void {
    this.#endPause?.();
    this.#endPause = undefined;
    const state = this.#serialize(this.state);
    const isUntouched = state && this.#untouched?.equals(state);
    const saved: Saved = { port, starts: this.starts + 1, state: isUntouched ? undefined : state };
    try {
      mkdirSync(dirname(this.#file), { recursive: true, mode: 0o700 });
      // A rename is atomic, so a process that is killed here leaves the previous file whole.
      writeFileSync(`${this.#file}.new`, serialize(saved));
      renameSync(`${this.#file}.new`, this.#file);
    } catch (error) {
      this.#warn(String(error));
    }
  }

  /** Returns undefined for a state that wouldn't come back whole. */
  #serialize(state: unknown): Buffer | undefined {
    try {
      if (!this.#standIn.restoreState) copyData(state, refuseInstance);
      return serialize(state);
    } catch (error) {
      this.#warn((error as Error).message);
      return undefined;
    }
  }

  #warn(reason: string): void {
    if (this.#warned) return;
    this.#warned = true;
    process.emitWarning(
      `The state of the stand-in for ${this.#standIn.name} won't survive a restart. ${reason}`,
    );
  }
}

/** An instance of a class would come back without its methods and private fields. */
function refuseInstance(value: object): void {
  // Inside jest, what was read from the file fails `instanceof`.
  if (types.isMap(value) || types.isSet(value) || types.isDate(value)) return;
  throw new Error(`It holds a ${value.constructor.name}, so the stand-in needs the option \`restore\`.`);
}

function read(file: string): Saved | undefined {
  try {
    return deserialize(readFileSync(file)) as Saved;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw error;
  }
}

/** The stand-in's code may have gained a field since the state was saved. */
function withNewFields(saved: unknown, fresh: unknown, { restoreState }: StandIn): unknown {
  const state = isPlainObject(saved) && isPlainObject(fresh) ? { ...fresh, ...saved } : saved;
  return restoreState ? restoreState(state) : state;
}
