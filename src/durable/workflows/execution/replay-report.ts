import { describeFailure } from '../../failure.ts';
import type { CodeMismatch } from '../../runs/mismatch.ts';
import type { Step } from '../steps/step.ts';
import type { BodyRunner } from './body-runner.ts';
import type { Planner } from './planner.ts';

/** What a replay has found, without going on. */
export interface ReplayReport {
  readonly mismatch?: CodeMismatch | undefined;
  /** The mismatch is void if the body goes on by itself, which `ExecutionOptions.onEarlyExit` reports. */
  readonly isProvisional?: boolean;
  /** Why the run would be parked right after the replay. */
  readonly fault?: string | undefined;
  readonly patches?: ReadonlyMap<string, boolean>;
  /** A finished call that has lost its `confirm`, which only a failover would need. */
  readonly lostConfirm?: string | undefined;
  /** The steps that the body has asked for beyond its journal, and how it has ended, if it has. */
  readonly newSteps?: readonly string[];
  readonly ending?: BodyRunner['ending'];
}

/** Reports on a body that has been replayed without a mismatch. */
export function reportOn(body: BodyRunner, planner: Planner, now: number): ReplayReport {
  const phase = planner.phase(now);
  const mayReconfirm = phase.kind === 'forward' && !planner.isIrreversible;
  const hasLostConfirm = ({ entry, hasConfirm }: Step): boolean =>
    !hasConfirm && entry?.status === 'done' && entry.hasConfirm === true;
  return {
    fault: phase.kind === 'faulted' ? describeFailure(phase.error) : undefined,
    newSteps: body.steps.filter(({ entry }) => !entry).map(({ name }) => name),
    ending: body.misuse ? { error: body.misuse } : body.ending,
    patches: body.patches.answers,
    lostConfirm: mayReconfirm ? body.steps.find(hasLostConfirm)?.name : undefined,
  };
}
