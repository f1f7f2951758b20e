import { z } from 'zod';
import { Cancellation } from '../../core/cancellation.ts';
import type { Clock } from '../../core/clock.ts';
import { waitFor } from '../../resilience/wait.ts';
import { type AttemptTerms, cancelled, type Failure, timedOut } from '../calls/attempt.ts';
import { basicAuthorization, type OAuth2Options } from '../definition/auth.ts';
import type { Timeouts } from '../definition/policy.ts';
import { fitsInHeader } from './headers.ts';
import { type Message, Origin, type OriginLimits } from './origin.ts';
import { decodeBody } from './read-answer.ts';
import { urlEncode } from './url-encoding.ts';

const Grant = z.object({
  access_token: z.string().min(1).refine(fitsInHeader),
  expires_in: z.coerce.number().positive().catch(Infinity),
});

// Renewed a little early, so that a token doesn't expire on its way.
const SHARE_OF_LIFETIME_USED = 0.9;

/** Access tokens by the client credentials grant: one is kept, and one is fetched at a time. */
export class OAuth2Tokens {
  readonly #origin: Origin;
  readonly #request: Message;
  readonly #clock: Clock;
  #current: { readonly token: string; readonly renewAt: number } | undefined;
  #renewal: Promise<string | Failure> | undefined;

  constructor(options: OAuth2Options<string>, limits: OriginLimits, clock: Clock) {
    const { clientId, clientSecret, scope, audience } = options;
    const url = new URL(options.tokenUrl);
    const inBody = options.credentialsIn === 'body';
    const authorization = basicAuthorization(encodeURIComponent(clientId), encodeURIComponent(clientSecret));
    const form = { grant_type: 'client_credentials', scope, audience };
    this.#origin = new Origin(url, limits, clock);
    this.#clock = clock;
    this.#request = {
      method: 'POST',
      path: url.pathname + url.search,
      headers: {
        accept: 'application/json',
        'content-type': 'application/x-www-form-urlencoded',
        ...(!inBody && { authorization }),
      },
      body: urlEncode(
        inBody ? { ...form, client_id: clientId, client_secret: clientSecret } : form,
        'repeat',
      ),
    };
  }

  /** Any token but the `rejected` one. */
  async get({ timeout, endsAt, cancellation }: AttemptTerms, rejected?: string): Promise<string | Failure> {
    const now = this.#clock.now();
    if (this.#current?.token === rejected) this.#current = undefined;
    if (this.#current && now < this.#current.renewAt) return this.#current.token;
    this.#renewal ??= this.#fetch(timeout).finally(() => (this.#renewal = undefined));
    const token = await waitFor(this.#renewal, this.#clock, endsAt - now, cancellation);
    return token ?? (cancellation.reason ? cancelled : timedOut('notSent', 'total'));
  }

  close(): Promise<void> {
    return this.#origin.close();
  }

  async #fetch(timeout: Timeouts): Promise<string | Failure> {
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
    const grant = answer.status < 300 ? Grant.safeParse(decodeBody(answer)).data : undefined;
    if (!grant)
      return { kind: 'notSent', problem: `no access token in an answer with status ${answer.status}` };
    const renewAt = askedAt + grant.expires_in * 1_000 * SHARE_OF_LIFETIME_USED;
    this.#current = { token: grant.access_token, renewAt };
    return grant.access_token;
  }
}
