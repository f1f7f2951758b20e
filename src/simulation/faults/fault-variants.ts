import { pick } from '../draw-actions.ts';
import type { FaultKind, Symptom } from '../history.ts';

export type SiteKind =
  'commit' | 'read' | 'write' | 'idempotentWrite' | 'webhook' | 'sent webhook' | 'request';

const SYMPTOMS: readonly Symptom[] = ['reset', 'reset', 'reset', 'timeout', '504'];
const LATE_MS = [1_500, 5_000, 20_000, 60_000, 600_000];
const OUTAGE_MS = [2_000, 2_000, 15_000, 15_000, 120_000];
const LONG_OUTAGE_CHANCE = 0.1;

/** `longestMs` is the longest outage after which the upstream's keys are declared to be still good. */
type Variant = (random: () => number, longestMs: number) => FaultKind;

const lost =
  (fault: 'lost request' | 'lost answer', more?: { everyTry: true }): Variant =>
  (random) => ({ fault, symptom: pick(random, SYMPTOMS), ...more });
const late =
  (more?: { everyTry: true }): Variant =>
  (random) => ({ fault: 'late write', ms: pick(random, LATE_MS), symptom: pick(random, SYMPTOMS), ...more });
const outage: Variant = (random, longestMs) => ({
  fault: 'outage',
  ms: random() < LONG_OUTAGE_CHANCE ? longestMs : Math.min(pick(random, OUTAGE_MS), Math.ceil(longestMs / 8)),
});
const crashes: Variant[] = [
  () => ({ fault: 'crash', when: 'after' }),
  () => ({ fault: 'crash', when: 'before' }),
];
const duplicate: Variant = () => ({ fault: 'duplicate webhook' });
const everyTry = { everyTry: true } as const;

const writeFaults: Variant[] = [
  lost('lost answer'),
  lost('lost answer', everyTry),
  lost('lost request', everyTry),
  late(everyTry),
  late(everyTry),
  outage,
  ...crashes,
  (random) => ({ fault: 'crash', when: 'during', ms: pick(random, LATE_MS) }),
];

/** The faults that can strike at each kind of place. */
export const VARIANTS: Record<SiteKind, readonly Variant[]> = {
  commit: crashes,
  read: [lost('lost answer', everyTry), outage],
  write: writeFaults,
  idempotentWrite: [...writeFaults, (_, downMs) => ({ fault: 'lost answer', symptom: 'reset', downMs })],
  webhook: [
    () => ({ fault: 'lost webhook' }),
    () => ({ fault: 'early webhook' }),
    duplicate,
    (random) => ({ fault: 'late webhook', ms: pick(random, [...LATE_MS, 3_600_000]) }),
  ],
  'sent webhook': [duplicate],
  request: [
    () => ({ fault: 'repeated request', when: 'after' }),
    () => ({ fault: 'repeated request', when: 'during' }),
  ],
};
