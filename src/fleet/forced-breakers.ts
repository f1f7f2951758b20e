import type { BreakerMode } from '../core/events/upstream-events.ts';
import type { Db } from '../database/db.ts';
import type { Upstreams } from '../upstream/upstreams.ts';

/** This provider name stands for all of an upstream's providers, including those that only other replicas have. */
const EVERY_PROVIDER = '';

export interface BreakerOverride {
  readonly upstream: string;
  /** By default the override applies to all of the upstream's providers. */
  readonly provider?: string | undefined;
  readonly mode: BreakerMode;
}

export function hasBreaker(upstreams: Upstreams, { upstream, provider }: BreakerOverride): boolean {
  const providers = upstreams.status().find(({ name }) => name === upstream)?.providers ?? [];
  return providers.some(({ name }) => name === (provider ?? name));
}

/**
 * Stores the breaker modes that operators have forced, which every replica applies. A breaker's own state is never
 * stored.
 */
export class ForcedBreakers {
  readonly #db: Db;
  readonly #upstreams: Upstreams;

  constructor(db: Db, upstreams: Upstreams) {
    this.#db = db;
    this.#upstreams = upstreams;
  }

  /** An override for a whole upstream replaces the overrides for its single providers. */
  async store({ upstream, provider = EVERY_PROVIDER, mode }: BreakerOverride): Promise<void> {
    await this.#db.query(
      `with replaced as (
         delete from breakwater.forced_breaker where upstream = $1 and $2 = $4 and provider <> $4)
       insert into breakwater.forced_breaker (upstream, provider, mode) values ($1, $2, $3)
       on conflict (upstream, provider) do update set mode = excluded.mode`,
      [upstream, provider, mode, EVERY_PROVIDER],
    );
  }

  async follow(): Promise<void> {
    const overrides = await this.#db.query<BreakerOverride>(
      'select upstream, provider, mode from breakwater.forced_breaker',
    );
    for (const { name: upstream, providers } of this.#upstreams.status()) {
      const modeFor = (provider: string): BreakerMode | undefined =>
        overrides.find((override) => override.upstream === upstream && override.provider === provider)?.mode;
      for (const { name: provider, breaker } of providers) {
        const mode = modeFor(provider) ?? modeFor(EVERY_PROVIDER) ?? 'automatic';
        if (mode !== breaker.mode) this.#upstreams.forceBreaker(upstream, provider, mode);
      }
    }
  }
}
