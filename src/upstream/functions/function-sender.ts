import { BreakwaterError } from '../../core/breakwater-error.ts';
import { Cancellation } from '../../core/cancellation.ts';
import type { Runtime } from '../../core/runtime.ts';
import { fingerprint } from '../../core/values/plain-data.ts';
import type { Scope } from '../../core/scope.ts';
import { UsageError } from '../../core/usage-error.ts';
import type { AuthFunction } from '../definition/auth.ts';
import type { OperationFunction, OperationKind } from '../definition/operation.ts';
import type { FunctionContext, FunctionOptions } from '../definition/operation-options.ts';
import { addHeaders, forwardedHeaders, type HeaderMap } from '../http/headers.ts';
import { OTHER } from '../outcome.ts';
import {
  type AttemptResult,
  type AttemptOptions,
  type Authorized,
  cancelled,
  type AttemptFailure,
  type PreparedRequest,
  type Send,
  type Sender,
  timedOut,
  timeLimit,
} from '../calls/attempt.ts';
import { ownError, resultOf } from '../calls/classification.ts';
import { type CredentialOwner, credentialOwner } from '../calls/credential-owner.ts';
import { denialOf, withDenial } from '../calls/denial.ts';
import { authorize, tenantRequest } from '../tenants/authorize.ts';
import { requireTenant } from '../tenants/call-tenant.ts';
import { accountLabel } from '../tenants/tenant-address.ts';
import type { UpstreamDefinition } from '../upstream.ts';
import { watchRequests } from './watch-requests.ts';

interface FunctionSenderConfig {
  readonly call: OperationFunction;
  readonly kind: OperationKind;
  readonly options: FunctionOptions;
  readonly provider: string;
  readonly providerIndex: number;
  readonly url: string | undefined;
  readonly upstream: UpstreamDefinition;
  readonly sign: AuthFunction | undefined;
  readonly runtime: Runtime;
}

/** The classified result of a function, and the HTTP status found in its error or its return value. */
interface FunctionResult {
  readonly result: AttemptResult;
  readonly status: number | undefined;
}

type Account = Pick<FunctionContext, 'tenant' | 'headers'>;

class LazyFunctionContext implements FunctionContext {
  readonly provider: string;
  readonly url: string | undefined;
  readonly tenant: string | undefined;
  readonly idempotencyKey: string | undefined;
  readonly headers: HeaderMap;
  readonly #stop: Cancellation;

  constructor(
    { provider, url }: FunctionSenderConfig,
    idempotencyKey: string | undefined,
    { tenant, headers }: Account,
    stop: Cancellation,
  ) {
    this.tenant = tenant;
    this.provider = provider;
    this.url = url;
    this.idempotencyKey = idempotencyKey;
    this.headers = headers;
    this.#stop = stop;
  }

  /** The signal is created only if the function reads it, because it costs more than all the policies together. */
  get signal(): AbortSignal {
    return this.#stop.signal;
  }
}

/** Puts any async function, such as an SDK's method, behind the policies. */
export class FunctionSender implements Sender {
  readonly #config: FunctionSenderConfig;

  constructor(config: FunctionSenderConfig) {
    this.#config = config;
  }

  async prepare(input: unknown, scope: Scope): Promise<PreparedRequest> {
    const { upstream, provider, sign } = this.#config;
    const { forwardHeaders = [], perTenant, account } = upstream.options;
    const headers = forwardedHeaders(forwardHeaders, scope);
    const names = forwardHeaders.map((name) => name.toLowerCase());
    // An SDK keeps its credentials out of our sight, so we assume that it has some.
    const owner = credentialOwner({ names, hasOwnCredentials: true }, scope);
    const identity = (): string | undefined => fingerprint([input, headers]);
    const tenant = perTenant ? requireTenant(scope, upstream.name) : undefined;
    const sendWith =
      (all: HeaderMap): Send =>
      (attemptOptions) =>
        this.#send(input, { tenant: tenant?.tenant, headers: all }, attemptOptions, owner);
    if (!tenant || !(sign ?? account)) return { identity, send: sendWith(headers) };
    const ask = async ({ idempotencyKey }: AttemptOptions): Promise<Authorized> => {
      const label = account && accountLabel(upstream.name, await account({ ...tenant }));
      const request = { ...tenant, provider, idempotencyKey, method: '', path: '', body: undefined };
      const signed = await sign?.(tenantRequest(request));
      return { send: sendWith(addHeaders({ ...headers }, { ...signed })), account: label };
    };
    return {
      identity,
      authorize: (attemptOptions) => authorize(scope, attemptOptions, () => ask(attemptOptions)),
    };
  }

  #send(
    input: unknown,
    account: Account,
    attemptOptions: AttemptOptions,
    owner: CredentialOwner,
  ): Promise<AttemptResult> {
    const { clock } = this.#config.runtime;
    return new Promise((resolve) => {
      const stop = new Cancellation();
      const finish = (result: AttemptResult): void => {
        stopTimer();
        stopListening?.();
        resolve(result);
      };
      const abandon = (failure: AttemptFailure): void => {
        finish({ ...failure, stillRunning: running });
        stop.cancel(new Error(failure.problem));
      };
      const limit = timeLimit(attemptOptions, 'read', clock.now());
      const stopTimer = clock.after(limit.ms, () => abandon(timedOut('unknown', limit.kind)));
      const context = new LazyFunctionContext(this.#config, attemptOptions.idempotencyKey, account, stop);
      const running = (
        attemptOptions.isWrite ? this.#write(input, context, owner) : this.#read(input, context, owner)
      ).then(finish, (error: unknown) => finish(ownError(error)));
      const stopListening = attemptOptions.isWrite
        ? undefined
        : attemptOptions.cancellation.onCancel(() => abandon(cancelled));
    });
  }

  async #read(input: unknown, context: FunctionContext, owner: CredentialOwner): Promise<AttemptResult> {
    const { result, status } = await this.#run(input, context);
    return withDenial(result, denialOf(status), owner);
  }

  /**
   * Runs a write and watches its HTTP requests. If the SDK resent a request that may have worked, a later "nothing
   * done" doesn't cover the first request, so the outcome is unknown.
   */
  async #write(input: unknown, context: FunctionContext, owner: CredentialOwner): Promise<AttemptResult> {
    const { result: classified, resent, anySucceeded } = await watchRequests(() => this.#run(input, context));
    const result = withDenial(classified.result, denialOf(classified.status), owner);
    // The 401 has turned a refusal into an outage, which would be retried. An earlier request of the function
    // succeeded, and must not be repeated, so the outcome is unknown instead.
    if (anySucceeded && classified.result.kind === 'refused' && result.kind === 'nothingDone')
      return { ...result, kind: 'unknown' };
    const isReplayed =
      this.#config.kind === 'idempotentWrite' && result.kind === 'refused' && result.reason !== OTHER;
    const deniesWork = result.kind === 'nothingDone' || (result.kind === 'refused' && !isReplayed);
    if (!resent || !deniesWork) return result;
    const problem = 'the function sent its request again after one that may have worked';
    return { kind: 'unknown', problem, denial: result.denial };
  }

  async #run(input: unknown, context: FunctionContext): Promise<FunctionResult> {
    const { call, options, runtime, providerIndex } = this.#config;
    let body: unknown;
    try {
      body = await (runtime.interceptor
        ? runtime.interceptor.attempt(
            { providerIndex, idempotencyKey: context.idempotencyKey, signal: context.signal },
            async () => call(input, context),
          )
        : call(input, context));
    } catch (cause) {
      const classification = options.classifyError?.(cause);
      if (!classification && isOwnError(cause)) throw cause;
      const result = await resultOf(classification ?? 'unknown', { body: undefined, cause }, options);
      return { result, status: statusIn(cause) };
    }
    const result = await resultOf(options.classify?.(body) ?? 'done', { body }, options);
    return { result, status: result.kind === 'done' ? undefined : statusIn(body) };
  }
}

/** SDKs and HTTP clients put the status in one of these fields, of the error itself or of its `response`. */
function statusIn(outcome: unknown): number | undefined {
  const own = Object(outcome) as Record<string, unknown>;
  const response = Object(own.response) as Record<string, unknown>;
  return [own.status, own.statusCode, response.status, response.statusCode].find(
    (each) => typeof each === 'number',
  );
}

/**
 * Whether the error is a bug in the application. fetch and some SDKs also throw a TypeError for network faults, but
 * that has a cause or a code.
 */
function isOwnError(error: unknown): boolean {
  if (error instanceof TypeError) return error.cause === undefined && !('code' in error);
  return error instanceof ReferenceError || error instanceof UsageError || error instanceof BreakwaterError;
}
