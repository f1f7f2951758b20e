import type { CancelTimer } from '../../../core/clock.ts';
import { TransientMap } from '../../../core/collections/transient-map.ts';
import type { EngineContext } from '../../engine-context.ts';
import { inBackground } from '../../background/in-background.ts';
import type { Journal } from './journal.ts';
import { WAKEUP_COLUMNS, type Wakeups } from '../run.ts';
import { LEASE_INTERVAL, LeaseLost } from './lease.ts';

/**
 * The heartbeat also reads the wake-up counters, so this is how soon a run learns of a signal or cancel from another
 * replica.
 */
const HEARTBEAT_MS = 400;

/**
 * The journals of the runs that this replica has leased. A heartbeat renews their leases, and abandons a journal
 * whose run has been taken over. It uses the reserved connections, so that the runs' own work can't starve it.
 */
export class Leases {
  readonly #engine: EngineContext;
  readonly #held = new TransientMap<string, Journal>();
  #heldAtLastHeartbeat: readonly Journal[] = [];
  #stopTimer: CancelTimer | undefined;
  #isHeartbeatRunning = false;

  constructor(engine: EngineContext) {
    this.#engine = engine;
  }

  get all(): Journal[] {
    return this.#held.values();
  }

  of(run: string): Journal | undefined {
    return this.#held.get(run);
  }

  add(journal: Journal): void {
    const { id } = journal.run;
    // Two new runs may have the same id, and only one of them will be stored. The second is tracked under its lease.
    this.#held.set(journal.exists || !this.#held.has(id) ? id : journal.lease, journal);
    this.#scheduleHeartbeat();
  }

  delete(journal: Journal): void {
    for (const key of [journal.run.id, journal.lease])
      if (this.#held.get(key) === journal) this.#held.delete(key);
    if (this.#held.size > 0) return;
    this.#stopTimer?.();
    this.#stopTimer = undefined;
    this.#heldAtLastHeartbeat = [];
  }

  #scheduleHeartbeat(): void {
    const { runtime } = this.#engine;
    if (this.#stopTimer || this.#isHeartbeatRunning || this.#held.size === 0) return;
    this.#stopTimer = runtime.clock.after(runtime.heartbeatMs ?? HEARTBEAT_MS, () => {
      this.#stopTimer = undefined;
      this.#isHeartbeatRunning = true;
      void inBackground(runtime, 'heartbeat', () => this.#heartbeat()).then(() => {
        this.#isHeartbeatRunning = false;
        this.#scheduleHeartbeat();
      });
    });
  }

  /** Only runs that were already held at the last heartbeat are renewed. Most end sooner, and cost no query. */
  async #heartbeat(): Promise<void> {
    const earlier = new Set(this.#heldAtLastHeartbeat);
    this.#heldAtLastHeartbeat = this.all;
    const held = this.#heldAtLastHeartbeat.filter((journal) => earlier.has(journal) && journal.exists);
    if (held.length === 0) return;
    // A row that is locked is being written, so it is skipped rather than waited for.
    const rows = await this.#engine.reserved.query<Wakeups & { id: string; lease: string }>(
      `with renewed as (
         update breakwater.run set leased_until = now() + ${LEASE_INTERVAL} where id = any (array(
           select id from breakwater.run where id = any ($1::uuid[]) and lease = any ($2::uuid[])
             and leased_until < now() + ${LEASE_INTERVAL} * 0.75 for update skip locked)))
       select id, lease, ${WAKEUP_COLUMNS} from breakwater.run where id = any ($1::uuid[])`,
      [held.map(({ run }) => run.id), held.map(({ lease }) => lease)],
    );
    const found = new Map(rows.map((row) => [row.id, row]));
    for (const journal of held) {
      const row = found.get(journal.run.id);
      if (row?.lease === journal.lease) journal.noteWakeups(row);
      else journal.abandon(new LeaseLost());
    }
  }
}
