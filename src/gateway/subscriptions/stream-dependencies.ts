import type { GraphQLSchema } from 'graphql';
import type { Runtime } from '../../core/runtime.ts';
import type { Scope } from '../../core/scope.ts';
import type { TokenVerifier } from '../auth/token-verifier.ts';
import type { ErrorPresenter } from '../execution/error-presenter.ts';
import type { Executor } from '../execution/executor.ts';
import type { Admission } from '../admission/admission.ts';
import type { GatewayResponse } from '../http/gateway-response.ts';
import type { GraphQLService } from '../http/graphql-service.ts';
import type { ResponseBuffer } from '../http/response-buffer.ts';
import type { Limits } from '../limits/limits.ts';
import type { ResultEncoder } from './result-encoder.ts';
import type { SharedExecutions } from './sharing/shared-executions.ts';
import type { SubscriptionLimits } from './subscription-limits.ts';

/** What subscriptions share with queries. */
export interface SubscriptionDependencies {
  readonly runtime: Runtime;
  readonly schema: GraphQLSchema;
  readonly service: GraphQLService;
  readonly executor: Executor;
  readonly verifier: TokenVerifier;
  readonly presenter: ErrorPresenter;
  readonly admission: Admission;
  readonly responseBuffer: ResponseBuffer;
  readonly limits: Limits;
  readonly corsOrigins: readonly string[];
}

export interface StreamDependencies extends SubscriptionDependencies {
  readonly sourceScope: (start: Scope) => Scope;
  readonly encoder: ResultEncoder;
  readonly sharedExecutions: SharedExecutions;
  readonly subscriptionLimits: SubscriptionLimits;
  /** Subscriptions that have begun and not ended. */
  readonly running: Set<object>;
  readonly connections: Set<Interruptible>;
}

export type Interruption = 'expired' | 'draining';

export interface Interruptible {
  /** Ends all operations on the connection, in a way that makes the client reconnect. */
  interrupt(reason: Interruption): void;
}

/** Where one operation's results go. */
export interface ResultSink extends Interruptible {
  readonly transport: 'sse' | 'websocket';
  congestion(): Promise<void> | undefined;
  /** Called once the operation has passed every check. */
  begin(): void;
  send(json: Buffer): void;
  complete(): void;
  fail(answer: GatewayResponse): void;
}

export const INTERRUPTIONS: Readonly<Record<Interruption, { code: string; message: string }>> = {
  expired: {
    code: 'UNAUTHENTICATED',
    message: 'The token is no longer valid. Subscribe again with a new one.',
  },
  draining: { code: 'OVERLOADED', message: 'This replica is stopping. Subscribe again.' },
};
