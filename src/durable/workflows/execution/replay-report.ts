import { describeFailure } from '../../failure.ts';
import type { CodeMismatch } from '../../runs/mismatch.ts';
import type { Step } from '../steps/step.ts';
import type { BodyRunner } from './body-runner.ts';
import type { Planner } from './planner.ts';

/** What a replay has found, without going on. */
export interface ReplayReport {
  readonly mismatch?: CodeMismatch | undefined;
  /** The mismatch is void if the body goes on by itself, which `Execution.onEarlyExit` reports. */
  readonly isProvisional?: boolean;
  /** Why the run would be parked right after the replay. */
  readonly fault?: string | undefined;
  readonly patches?: ReadonlyMap<string, boolean>;
  /** A finished call that has lost its `confirm`, which only a failover would need. */
  readonly lostConfirm?: string | undefined;
}

/** Reports on a body that has been replayed without a mismatch. */
export function reportOn(body: BodyRunner, planner: Planner, now: number): ReplayReport {
  const phase = planner.phase(now);
  const mayReconfirm = phase.kind === 'forward' && !planner.isIrreversible;
  const hasLostConfirm = ({ entry, hasConfirm }: Step): boolean =>
    !hasConfirm && entry?.status === 'done' && entry.hasConfirm === true;
  return {
    fault: phase.kind === 'faulted' ? describeFailure(phase.error) : undefined,
    patches: body.patches.answers,
    lostConfirm: mayReconfirm ? body.steps.find(hasLostConfirm)?.name : undefined,
  };
}
