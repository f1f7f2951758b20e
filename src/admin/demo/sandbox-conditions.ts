import type { Fault, Sandbox } from '../../sandbox/public.ts';

export const CONDITIONS = ['healthy', 'slow', 'failing', 'dead'] as const;
type Condition = (typeof CONDITIONS)[number];

const FAULTS = {
  slow: { kind: 'slow', ms: 4_000 },
  // The fault strikes after the work, because that is the hard case: a write that looks failed has happened.
  failing: { kind: 'status', status: 500, when: 'after' },
  dead: { kind: 'dead' },
} as const satisfies Partial<Record<Condition, Fault>>;

export interface StandInStatus {
  readonly upstream: string;
  readonly provider: number;
  readonly condition: Condition;
}

export function readConditions(sandbox: Sandbox): StandInStatus[] {
  return sandbox.status().map(({ upstream, provider, faults: [fault] }) => {
    if (!fault) return { upstream, provider, condition: 'healthy' };
    return {
      upstream,
      provider,
      condition: fault.kind === 'slow' || fault.kind === 'dead' ? fault.kind : 'failing',
    };
  });
}

/** Returns false if there is no such stand-in. If `record` fails, nothing is changed. */
export async function setCondition(
  sandbox: Sandbox,
  { upstream, provider, condition }: StandInStatus,
  record: () => Promise<void>,
): Promise<boolean> {
  if (!sandbox.status().some((each) => each.upstream === upstream && each.provider === provider))
    return false;
  await record();
  await sandbox.heal(upstream, provider);
  if (condition !== 'healthy') sandbox.inject(upstream, { ...FAULTS[condition], provider });
  return true;
}
