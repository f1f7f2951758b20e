import { z } from 'zod';
import type { SettingsReader } from '../../core/settings/settings-reader.ts';
import type { HmacScheme } from '../../signatures/hmac-schemes.ts';
import { keyOf, makeSecret, secretVariable, splitSecrets } from '../../signatures/webhook-secrets.ts';
import type { Webhook } from './webhook.ts';

/** Whoever has seen one signed request can try keys against it offline, as fast as their hardware allows. */
const SHORTEST_KEY_BYTES = 16;

export interface WebhookSettings {
  readonly webhook: Webhook;
  readonly secrets: readonly string[];
}

/** Reads a webhook's secrets. Outside production a missing secret is generated, and only the sandbox knows it. */
export function readWebhookSettings(reader: SettingsReader, webhook: Webhook): WebhookSettings {
  const { name, scheme, options } = webhook;
  if (options.verify === 'unverified') return { webhook, secrets: [] };
  const variable = options.secret?.variable ?? secretVariable(name);
  const list = z
    .string()
    .transform(splitSecrets)
    .refine((secrets) => secrets.length > 0, 'holds no secret')
    .refine(
      (secrets) => !scheme || secrets.every((secret) => keyOf(scheme, secret)),
      `must be in ${scheme?.key}, as its sender shows it`,
    )
    .refine(
      (secrets) => !secrets.some((secret) => /[\s|](whsec_|v1$)/.test(secret)),
      'must have commas between its secrets',
    )
    .refine(
      (secrets) => !reader.production || !secrets.some((secret) => isGuessable(secret, scheme)),
      `holds a secret of under ${SHORTEST_KEY_BYTES} bytes, which could be guessed (a comma ends a secret); ` +
        'give its sender a longer one, such as from `openssl rand -hex 32`',
    );
  // A function that compared a missing header with a missing secret would let anyone in.
  const takesSecrets = typeof options.verify === 'function' && options.verify.length > 1;
  const needsSecret = scheme !== undefined || options.secret !== undefined || takesSecrets;
  const secrets =
    needsSecret && reader.production
      ? reader.required(variable, list, `what the sender of /webhooks/${name} signs with`)
      : reader.optional(variable, list);
  return { webhook, secrets: secrets ?? (needsSecret ? [makeSecret(scheme)] : []) };
}

/** The prefix `whsec_` is public, so it doesn't count even where it is part of the key. */
function isGuessable(secret: string, scheme: HmacScheme | undefined): boolean {
  const key = keyOf(scheme ?? {}, secret.replace(/^whsec_/, ''));
  return key !== undefined && key.length < SHORTEST_KEY_BYTES;
}
