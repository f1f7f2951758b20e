// Format 2 recorded every read, commit and write of work that names no steps, and knew them again by their places and
// their likeness. A journal goes on under the new rules if each of its effects has a name. Any other is marked as
// committed, so that it never runs again, and waits for an operator with its effects listed.
import {
  commitOf,
  effectEntry,
  type EffectEntry,
  entryNameOf,
  MAIN,
  WHOLE_REQUEST,
} from '../effects/effect-entry.ts';
import type { Entry } from '../runs/entry.ts';
import type { RunKind } from '../runs/run.ts';

export interface Format2Entry extends Omit<Entry, 'kind'> {
  readonly kind: 'commit' | 'write' | 'start' | 'read' | 'mark';
  /** One root field of a request, or one function of a task or of a workflow's step. */
  readonly section: string;
  readonly label: string;
  readonly ordinal: number;
  /** A hash of its input. */
  readonly input?: string | undefined;
}

export interface ConvertedJournal {
  readonly entries: readonly EffectEntry[];
  /** Set where the work can't go on. */
  readonly problem: string | undefined;
}

const MOST_LISTED = 10;

/** `workflows` has the names of the runs that exist, by their ids. */
export function convertJournal(
  kind: RunKind,
  stored: readonly Format2Entry[],
  workflows: ReadonlyMap<string, string>,
  now: number,
): ConvertedJournal {
  const entries: EffectEntry[] = [];
  let problem: string | undefined;
  const sectionOf = ({ section }: Format2Entry): string => (kind === 'request' ? WHOLE_REQUEST : section);
  for (const [section, own] of Map.groupBy(stored, sectionOf)) {
    const effects = own
      .flatMap((entry) => effectOf(entry, workflows) ?? [])
      .sort((a, b) => a.startedAt - b.startedAt);
    const named = effects.map((effect) => ({ ...effect, name: entryNameOf(effect) }));
    const canGoOn =
      new Set(named.map(({ name }) => name)).size === named.length &&
      effects.every((effect) => effect.kind === 'write' || (effect.kind === 'start' && kind === 'request')) &&
      !own.some((entry) => entry.kind === 'mark' && entry.label === 'overflow');
    // A workflow's steps have names of their own. What they did besides is only kept for an operator to read.
    entries.push(...(canGoOn && kind !== 'workflow' ? named : effects));
    if (canGoOn || kind === 'workflow') continue;
    entries.push(effectEntry(commitOf(section), 'done', now));
    if (section === MAIN || kind === 'request') problem = describe(effects);
  }
  return { entries, problem };
}

/** Undefined for whatever changed nothing. */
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
  const words = effects.slice(0, MOST_LISTED).map(({ kind, label, status }) => {
    if (kind === 'write') return `${status === 'done' ? 'sent' : 'perhaps sent'} ${label}`;
    return kind === 'start' ? `started ${label}` : 'made a commit';
  });
  const more = effects.length > MOST_LISTED ? `, and ${effects.length - MOST_LISTED} more` : '';
  return (
    "An earlier release left this work half done, and it can't be continued without a guess, so it never runs again. " +
    `It had ${words.join(', ') || 'done more than its journal could hold'}${more}. Finish the rest by hand.`
  );
}
