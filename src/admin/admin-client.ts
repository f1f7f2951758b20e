import { isIPv6 } from 'node:net';
import { type Environment, SettingsReader, wholeNumber } from '../core/settings/settings-reader.ts';
import { StartupError } from '../core/startup-error.ts';
import { readAdminSettings } from './admin-settings.ts';
import type { ActionName, ActionInput, ActionResult, Query, Readings } from './api.ts';
import { printable } from './printable.ts';

const TIMEOUT_MS = 30_000;

/** A client of a running replica's admin port. By default it uses the address that this environment's settings give. */
export class AdminClient {
  readonly #url: URL;
  readonly #token: string | undefined;
  readonly #reason: string | undefined;

  constructor(environment: Environment, { url, reason }: { url?: string; reason?: string } = {}) {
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
    this.#reason = reason;
  }

  read<Name extends keyof Readings>(name: Name, query: Query = {}): Promise<Readings[Name]> {
    const given = Object.entries(query).flatMap(([key, value]): [string, string][] =>
      value == null ? [] : [[key, String(value)]],
    );
    return this.#request(`/api/${name}?${new URLSearchParams(given).toString()}`);
  }

  act<Name extends ActionName>(action: Name, input: ActionInput<Name>): Promise<ActionResult<Name>> {
    return this.#request(`/api/actions/${action}`, {
      method: 'POST',
      body: JSON.stringify({ reason: this.#reason, ...input }),
    });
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
      signal: AbortSignal.timeout(TIMEOUT_MS),
    }).catch((error: Error & { cause?: { code?: string } }) => {
      if (init && (error.name === 'TimeoutError' || /SOCKET|ECONNRESET/.test(error.cause?.code ?? '')))
        throw new StartupError(
          `${origin} did not answer, so the action may or may not have been done. Look before you repeat it.`,
        );
      throw new StartupError(
        `Nothing answers at ${origin}. Start the application, or name its admin port with --url.`,
      );
    });
    const answer = (await response.json().catch(() => undefined)) as
      (Answer & { error?: string }) | undefined;
    if (response.ok && answer) return answer;
    throw new StartupError(
      answer?.error?.split('\n').map(printable).join(' ') ??
        `${origin} is not an admin port: it answered ${response.status}.`,
    );
  }
}
