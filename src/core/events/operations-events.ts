import type { Actor } from '../actor.ts';

export interface OperationsEvents {
  /** Background work failed, and there is no caller to throw the error to. */
  'background.failed': { source: string; error: unknown };
  /** This replica's share of every limit has changed. */
  'fleet.changed': { replicas: number };
  /** Emitted only when `frozen` changes. A replica keeps its shares unchanged while its heartbeats fail. */
  'fleet.frozen': { frozen: boolean; error?: unknown };
  'operator.acted': {
    action: string;
    input: object;
    actor: Actor;
    /** The address that the request came from. */
    from: string;
    outcome: 'done' | 'notFound' | 'refused' | 'failed';
  };
  'replica.started': { url: string | undefined; adminUrl: string | undefined };
  'replica.stopping': Record<string, never>;
}
