// For work that names no steps, format 2 recorded every read, commit and write, and matched them in a repeat by
// position and similarity. Such a journal can go on under today's rules only if each of its effects has a unique
// name. Any other is marked as committed, so that it never runs again, and is parked with a list of its effects.
import {
  commitEffectOf,
  effectEntry,
  type EffectEntry,
  entryNameOf,
  MAIN_SECTION,
  WHOLE_REQUEST,
} from '../effects/effect-entry.ts';
import type { Entry } from '../runs/journal/entry.ts';
import type { Release, RunKind } from '../runs/run.ts';

export interface Format2Entry extends Omit<Entry, 'kind'> {
  readonly kind: 'commit' | 'write' | 'start' | 'read' | 'mark';
  /** One root field of a request, or one function of a task or of a workflow's step. */
  readonly section: string;
  readonly label: string;
  readonly ordinal: number;
  /** A hash of the effect's input. */
  readonly input?: string | undefined;
}

export interface ConvertedJournal {
  readonly entries: readonly EffectEntry[];
  /** Set if the work can't go on, and must be parked. */
  readonly parking?: Pick<Release, 'problem' | 'step'> | undefined;
}

const MAX_LISTED = 10;

/** `workflows` maps the ids of the runs that still exist to their workflows' names. */
export function convertJournal(
  kind: RunKind,
  journal: readonly (Entry | Format2Entry)[],
  workflows: ReadonlyMap<string, string>,
  now: number,
): ConvertedJournal {
  const stored = journal.filter((entry) => 'ordinal' in entry);
  const effectsOf = (own: readonly Format2Entry[]): EffectEntry[] =>
    own.flatMap((entry) => effectOf(entry, workflows) ?? []).sort((a, b) => a.startedAt - b.startedAt);
  if (kind === 'workflow') return convertSteps(effectsOf(stored), journal);

  const entries: EffectEntry[] = [];
  let parking: ConvertedJournal['parking'];
  const sectionOf = ({ section }: Format2Entry): string => (kind === 'request' ? WHOLE_REQUEST : section);
  for (const [section, own] of Map.groupBy(stored, sectionOf)) {
    const effects = effectsOf(own);
    const named = effects.map((effect) => ({ ...effect, name: entryNameOf(effect) }));
    const canGoOn =
      new Set(named.map(({ name }) => name)).size === named.length &&
      effects.every((effect) => effect.kind === 'write' || (effect.kind === 'start' && kind === 'request')) &&
      !own.some((entry) => entry.kind === 'mark' && entry.label === 'overflow');
    for (const effect of canGoOn ? named : effects) entries.push(effect);
    if (canGoOn) continue;
    entries.push(effectEntry(commitEffectOf(section), 'done', now));
    if (section !== MAIN_SECTION && kind !== 'request') continue;
    const problem =
      "An earlier release left this work half done, and it can't be continued without a guess, so it never runs again. " +
      `It had ${describe(effects)}. Finish the rest by hand.`;
    parking = { problem };
  }
  return { entries, parking };
}

/**
 * A workflow's steps have names of their own, so their other effects are kept only for an operator to read. A step
 * that had such effects and had not ended would repeat them, so its run is parked.
 */
function convertSteps(
  effects: readonly EffectEntry[],
  journal: readonly (Entry | Format2Entry)[],
): ConvertedJournal {
  const ended = new Set(journal.flatMap(({ name, status }) => (status === 'started' ? [] : name)));
  const byStep = Map.groupBy(effects, ({ section }) => section.replace(/^(step|confirm) /, 'run '));
  const [step, own] = byStep.entries().find(([name]) => !ended.has(name)) ?? [];
  if (!own) return { entries: effects };
  const problem =
    `An earlier release left this step half done: outside run.transaction(), it had ${describe(own)}. ` +
    "See that the step won't do that again, and resume the run.";
  return { entries: effects, parking: { step, problem } };
}

/** Returns undefined for an entry that changed nothing. */
function effectOf(entry: Format2Entry, workflows: ReadonlyMap<string, string>): EffectEntry | undefined {
  const { name, kind, status, section, label, input, value, intent, awaits, sentAt, startedAt, updatedAt } =
    entry;
  if (kind === 'read' || kind === 'mark' || status === 'failed') return undefined;
  const common = { name, kind, status, section, path: '', startedAt, updatedAt };
  // A commit's label ended in a hash of its source.
  if (kind === 'commit') return { ...common, label: label.replace(/ #[\w-]{43}$/, '') };
  if (kind === 'write') return { ...common, label, value, sentAt, intent: { ...intent!, identity: input } };
  const workflow = workflows.get(awaits!);
  return workflow === undefined ? undefined : { ...common, status: 'done', label: workflow, input, awaits };
}

function describe(effects: readonly EffectEntry[]): string {
  const words = effects.slice(0, MAX_LISTED).map(({ kind, label, status }) => {
    if (kind === 'write') return `${status === 'done' ? 'sent' : 'perhaps sent'} ${label}`;
    return kind === 'start' ? `started ${label}` : 'made a commit';
  });
  const more = effects.length > MAX_LISTED ? `, and ${effects.length - MAX_LISTED} more` : '';
  return (words.join(', ') || 'done more than its journal could hold') + more;
}
