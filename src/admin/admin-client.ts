import { isIPv6 } from 'node:net';
import { type Environment, SettingsReader, wholeNumber } from '../core/settings-reader.ts';
import { StartupError } from '../core/startup-error.ts';
import type { ActionName } from './actions.ts';
import { readAdminSettings } from './admin-settings.ts';
import type { ReplicaStatus } from './replica-status.ts';

const PATIENCE_MS = 30_000;

/** Talks to a running replica's admin port, by default the one that this environment would open. */
export class AdminClient {
  readonly #url: URL;
  readonly #token: string | undefined;

  constructor(environment: Environment, url?: string) {
    const reader = new SettingsReader(environment);
    const { host, port, token } = readAdminSettings(
      reader,
      reader.optional('PORT', wholeNumber(0, 65_535)) ?? 4000,
    );
    reader.assertValid();
    const parsed = URL.parse(url ?? `http://${isIPv6(host) ? `[${host}]` : host}:${port}`);
    if (!parsed?.protocol.startsWith('http')) {
      throw new StartupError(`--url must be like http://127.0.0.1:4001, but is ${url}.`);
    }
    this.#url = parsed;
    this.#token = token;
  }

  status(): Promise<ReplicaStatus> {
    return this.#request('/api/status');
  }

  async act(action: ActionName, input: object): Promise<void> {
    await this.#request(`/api/actions/${action}`, { method: 'POST', body: JSON.stringify(input) });
  }

  async #request<Answer>(path: string, init?: RequestInit): Promise<Answer> {
    const { origin } = this.#url;
    const headers = {
      'content-type': 'application/json',
      ...(this.#token && { authorization: `Bearer ${this.#token}` }),
    };
    const response = await fetch(origin + path, {
      ...init,
      headers,
      signal: AbortSignal.timeout(PATIENCE_MS),
    }).catch(() => {
      throw new StartupError(
        `Nothing answers at ${origin}. Start the gateway, or name its admin port with --url.`,
      );
    });
    const answer = (await response.json().catch(() => undefined)) as
      (Answer & { error?: string }) | undefined;
    if (response.ok && answer) return answer;
    throw new StartupError(
      answer?.error ?? `${origin} is not an admin port: it answered ${response.status}.`,
    );
  }
}
