import { z } from 'zod';
import { Cancellation } from '../../core/cancellation.ts';
import type { Clock } from '../../core/clock.ts';
import { waitFor } from '../../resilience/wait.ts';
import { type AttemptOptions, cancelled, type AttemptFailure, timedOut } from '../calls/attempt.ts';
import { basicAuthorization, type OAuth2Options } from '../definition/auth.ts';
import type { CallTimeouts } from '../definition/policy.ts';
import { bodyValue } from './response-body.ts';
import { ACCEPTED_CODINGS } from './content-coding.ts';
import { fitsInHeader, retryAfterMs } from './headers.ts';
import { type HttpRequest, Origin, type OriginOptions } from './origin.ts';
import { urlEncode } from './url-encoding.ts';

const Grant = z.object({
  access_token: z.string().min(1).refine(fitsInHeader),
  expires_in: z.coerce.number().positive().catch(Infinity),
});

// A token is renewed a little early, so that it doesn't expire on its way to the provider.
const SHARE_OF_LIFETIME_USED = 0.9;

// Issuers ration tokens, and some bill for them. So the fetches that follow a 401 or a failed fetch are bounded.
const REPEATS_AT_ONCE = 3;
const MS_PER_REPEAT = 2_000;
const LONGEST_RETRY_AFTER_MS = 60_000;

// OAuth2 has an issuer answer 400 or 401 to a client that it doesn't accept, and some answer 403.
const REJECTS_CLIENT = new Set([400, 401, 403]);

interface Token {
  readonly text: string;
  readonly renewAt: number;
  readonly expiresAt: number;
}

/** Fetches and caches an access token with the client credentials grant. Only one fetch runs at a time. */
export class OAuth2Tokens {
  readonly #origin: Origin;
  readonly #request: HttpRequest;
  readonly #clock: Clock;
  #current: Token | undefined;
  /** The failure of the last fetch, if it failed. */
  #failure: AttemptFailure | undefined;
  #renewal: Promise<string | AttemptFailure> | undefined;
  #nextRepeatAt = -Infinity;

  constructor(options: OAuth2Options<string>, origin: OriginOptions, clock: Clock) {
    const { clientId, clientSecret, scope, audience } = options;
    const url = new URL(options.tokenUrl);
    const inBody = options.credentialsIn === 'body';
    const authorization = basicAuthorization(encodeURIComponent(clientId), encodeURIComponent(clientSecret));
    const form = { grant_type: 'client_credentials', scope, audience };
    this.#origin = new Origin(url, origin, clock);
    this.#clock = clock;
    this.#request = {
      method: 'POST',
      path: url.pathname + url.search,
      headers: {
        accept: 'application/json',
        'accept-encoding': ACCEPTED_CODINGS,
        'content-type': 'application/x-www-form-urlencoded',
        ...(!inBody && { authorization }),
      },
      body: urlEncode(
        inBody ? { ...form, client_id: clientId, client_secret: clientSecret } : form,
        'repeat',
      ),
    };
  }

  /**
   * Returns the current token, and renews it when that is due. If the renewal fails, the old token is used until it
   * expires.
   */
  async get(attemptOptions: AttemptOptions): Promise<string | AttemptFailure> {
    const now = this.#clock.now();
    if (this.#current && now < this.#current.renewAt) return this.#current.text;
    const renewal = this.#renew(attemptOptions.timeout, this.#failure !== undefined);
    const failedBefore = this.#failure && this.#unexpired();
    if (failedBefore) return failedBefore;
    const token = renewal ? await this.#await(renewal, attemptOptions) : this.#failure!;
    return typeof token === 'string' ? token : (this.#unexpired() ?? token);
  }

  /**
   * Replaces a token that got a 401. Returns undefined if new tokens were tried too recently, and the 401 then stands.
   */
  async replace(
    rejected: string,
    attemptOptions: AttemptOptions,
  ): Promise<string | AttemptFailure | undefined> {
    if (this.#current?.text !== rejected) return this.get(attemptOptions);
    const renewal = this.#renew(attemptOptions.timeout, true);
    return renewal ? this.#await(renewal, attemptOptions) : this.#failure;
  }

  close(): Promise<void> {
    return this.#origin.close();
  }

  #unexpired(): string | undefined {
    return this.#current && this.#clock.now() < this.#current.expiresAt ? this.#current.text : undefined;
  }

  /**
   * Joins the fetch in flight, or starts one. Returns undefined if this is a repeat and the rate limit doesn't allow it
   * yet.
   */
  #renew(timeout: CallTimeouts, isRepeat: boolean): Promise<string | AttemptFailure> | undefined {
    if (this.#renewal) return this.#renewal;
    if (isRepeat) {
      const now = this.#clock.now();
      if (now < this.#nextRepeatAt) return undefined;
      const savedUpSince = now - (REPEATS_AT_ONCE - 1) * MS_PER_REPEAT;
      this.#nextRepeatAt = Math.max(this.#nextRepeatAt, savedUpSince) + MS_PER_REPEAT;
    }
    this.#renewal = this.#fetch(timeout).then((fetched) => this.#adopt(fetched));
    return this.#renewal;
  }

  #adopt(fetched: Token | AttemptFailure): string | AttemptFailure {
    this.#renewal = undefined;
    if ('text' in fetched) {
      this.#current = fetched;
      this.#failure = undefined;
      return fetched.text;
    }
    const waitMs = Math.min(fetched.retryAfterMs ?? -Infinity, LONGEST_RETRY_AFTER_MS);
    this.#nextRepeatAt = Math.max(this.#nextRepeatAt, this.#clock.now() + waitMs);
    this.#failure = fetched;
    return fetched;
  }

  async #await(
    renewal: Promise<string | AttemptFailure>,
    { endsAt, cancellation }: AttemptOptions,
  ): Promise<string | AttemptFailure> {
    const token = await waitFor(renewal, this.#clock, endsAt - this.#clock.now(), cancellation);
    return token ?? (cancellation.reason ? cancelled : timedOut('notSent', 'total'));
  }

  async #fetch(timeout: CallTimeouts): Promise<Token | AttemptFailure> {
    const askedAt = this.#clock.now();
    const answer = await this.#origin.send(this.#request, {
      isWrite: false,
      timeout,
      endsAt: Infinity,
      cancellation: new Cancellation(),
      idempotencyKey: undefined,
    });
    if (answer.kind !== 'answer')
      return { ...answer, kind: 'notSent', problem: `no access token: ${answer.problem}` };
    const grant = answer.status < 300 ? Grant.safeParse(bodyValue(answer)).data : undefined;
    if (!grant) {
      const problem = `no access token in an answer with status ${answer.status}`;
      const denial = REJECTS_CLIENT.has(answer.status) ? 'unauthorized' : undefined;
      return { kind: 'notSent', problem, retryAfterMs: retryAfterMs(answer.headers), denial };
    }
    const lifeMs = grant.expires_in * 1_000;
    return {
      text: grant.access_token,
      renewAt: askedAt + lifeMs * SHARE_OF_LIFETIME_USED,
      expiresAt: askedAt + lifeMs,
    };
  }
}
