import type { RowKey } from '../mapping/row-key.ts';
import type { BatchedReader } from '../reads/batched-reader.ts';
import type { Poll } from './poll.ts';
import { RowVersions, versionedBy } from './row-versions.ts';
import { sourceId, type WatchSource } from './watch-subject.ts';
import { type Watcher, WatchTarget } from './watch-target.ts';

type StartPoll = (work: () => Promise<unknown>) => Poll;

/** All the targets in one table. Rows and finds have separate polls, so that a slow find delays no row. */
export class WatchedTable {
  /** The table's name in lower case. */
  readonly name: string;
  readonly #reader: BatchedReader;
  readonly #targets = new Map<string, WatchTarget>();
  readonly #byKey = new Map<RowKey, Set<WatchTarget>>();
  readonly #versioned = new Map<string, RowVersions>();
  readonly #unversioned = new Set<WatchTarget>();
  readonly #finds = new Set<WatchTarget>();
  readonly #rowPoll: Poll;
  readonly #findPoll: Poll;

  constructor(name: string, reader: BatchedReader, startPoll: StartPoll) {
    this.name = name.toLowerCase();
    this.#reader = reader;
    this.#rowPoll = startPoll(() => this.#pollRows());
    this.#findPoll = startPoll(() => checkAll(this.#finds));
  }

  get isEmpty(): boolean {
    return this.#targets.size === 0;
  }

  join(source: WatchSource, watcher: Watcher): WatchTarget {
    const target = this.#targets.get(source.id) ?? this.#add(new WatchTarget(source));
    target.watchers.add(watcher);
    target.mayBeStale = true;
    return target;
  }

  leave(target: WatchTarget, watcher: Watcher): void {
    target.watchers.delete(watcher);
    if (target.watchers.size > 0) return;
    const { id, key, selection } = target.source;
    this.#targets.delete(id);
    this.#finds.delete(target);
    this.#unversioned.delete(target);
    if (key === undefined) return;
    deleteFrom(this.#byKey, key, target);
    const versioned = versionedBy(selection);
    if (versioned) deleteFrom(this.#versioned, sourceId(versioned, ''), target);
  }

  /** Reports a commit in this process that may have written the row with this key or, without a key, any row. */
  written(key: RowKey | undefined): void {
    if (key === undefined) this.#rowPoll.hurry();
    else for (const target of this.#byKey.get(key) ?? []) target.wake();
    if (this.#finds.size > 0) this.#findPoll.hurry();
  }

  stop(): void {
    this.#rowPoll.stop();
    this.#findPoll.stop();
  }

  #add(target: WatchTarget): WatchTarget {
    const { id, key, selection } = target.source;
    this.#targets.set(id, target);
    if (key === undefined) {
      this.#finds.add(target);
      return target;
    }
    addTo(this.#byKey, key, target, () => new Set());
    const versioned = versionedBy(selection);
    if (versioned) addTo(this.#versioned, sourceId(versioned, ''), target, () => new RowVersions(versioned));
    else this.#unversioned.add(target);
    return target;
  }

  #pollRows(): Promise<unknown> {
    const versioned = Array.from(this.#versioned.values(), (versions) =>
      versions.staleTargets(this.#reader).then(checkAll),
    );
    return Promise.all([...versioned, checkAll(this.#unversioned)]);
  }
}

function checkAll(targets: Iterable<WatchTarget>): Promise<unknown> {
  return Promise.all(Array.from(targets, (target) => target.check()));
}

interface Group {
  readonly size: number;
  add(target: WatchTarget): unknown;
  delete(target: WatchTarget): unknown;
}

function addTo<G extends Group>(
  groups: Map<string, G>,
  id: string,
  target: WatchTarget,
  make: () => NoInfer<G>,
): void {
  let group = groups.get(id);
  if (!group) groups.set(id, (group = make()));
  group.add(target);
}

function deleteFrom(groups: Map<string, Group>, id: string, target: WatchTarget): void {
  const group = groups.get(id)!;
  group.delete(target);
  if (group.size === 0) groups.delete(id);
}
