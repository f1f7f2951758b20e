import { currentScope } from '../core/scope.ts';
import type { Run } from '../durable/runs/run.ts';
import type { FaultSource } from './faults/fault-source.ts';
import type { SiteKind } from './faults/fault-variants.ts';
import type { Failure, FaultStep, HistoryStep } from './history.ts';
import type { StoryEvent } from './story.ts';
import type { World } from './world/world.ts';

/** A fault has had its effect after this long, and a crashed replica's leases have run out. */
const CALM_AFTER_MS = 10_000;

/** What the parts of one history share: its world, its faults, and the record of what has happened. */
export class Recorder {
  readonly world: World;
  /** The steps that have been taken. A fault is among them only if it has struck. */
  readonly steps: HistoryStep[] = [];
  readonly events: StoryEvent[] = [];
  /** The name of each stored run, and the action that has caused it, by the run's id. */
  readonly runs = new Map<
    string,
    { readonly name: string; readonly kind: string; readonly action: number }
  >();
  /** Undefined during `setup`, and once everything has healed. */
  faults: FaultSource | undefined;
  /** False while the user's `setup` or `check` runs. */
  isRecording = false;
  failure: Failure | undefined;
  /** When an action or a fault last changed anything. */
  disturbedAt: number;
  /** When the outage of each provider ends. */
  readonly outages = new Map<string, number>();

  constructor(world: World) {
    this.world = world;
    this.disturbedAt = world.now;
  }

  /** The action that has caused the calling code. A worker runs the work of many, so its run decides. */
  get action(): number {
    const scope = currentScope();
    return (scope && this.runs.get(scope.id)?.action) ?? this.world.action;
  }

  get outageEndsAt(): number {
    return Math.max(0, ...this.outages.values());
  }

  get isCalm(): boolean {
    return this.world.now > Math.max(this.outageEndsAt, this.disturbedAt + CALM_AFTER_MS);
  }

  addRun({ id, kind, name }: Pick<Run, 'id' | 'kind' | 'name'>, action = this.action): void {
    if (!this.runs.has(id)) this.runs.set(id, { kind, name, action: kind === 'schedule' ? 0 : action });
  }

  /** Call `strike` if the fault that this returns is applied. */
  faultAt(kind: SiteKind, at: string, of: number, longestMs?: number): FaultStep | undefined {
    return this.faults?.({ kind, at, of, longestMs, occurrence: this.world.count(`site ${of} ${at}`) });
  }

  strike(fault: FaultStep): void {
    if (!this.steps.includes(fault)) this.steps.push(fault);
    this.disturb();
  }

  endOutages(): void {
    this.outages.clear();
    this.disturb();
    this.note(0, 'the outage ends early');
  }

  disturb(): void {
    this.disturbedAt = this.world.now;
  }

  /** Adds a line to the story. A long story may leave out lines, but none that is `isKey`. */
  note(action: number, text: string, isKey = false): void {
    if (this.isRecording) this.events.push({ at: this.world.now, action, text, isKey });
  }

  /** Ends the history, because the program has done what no right program does. */
  fail(kind: string, message: string, cause?: unknown): void {
    this.failure ??= { kind, message, cause };
  }
}
