import type { JWTVerifyGetKey } from 'jose';
import type { Runtime } from '../../core/runtime.ts';
import { UsageError } from '../../core/usage-error.ts';
import type { TokenSettings } from './token-settings.ts';

/** Where the keys that verify tokens come from. */
export interface KeySource {
  readonly getKey: JWTVerifyGetKey;
  /** Changes whenever the keys do, so that no token stays trusted by a key that was withdrawn. */
  version(): number;
  close(): Promise<void>;
}

export async function openKeySource(
  runtime: Runtime,
  { jwksUrl, secret }: TokenSettings,
): Promise<KeySource> {
  if (jwksUrl) {
    const { RemoteKeySet } = await import('./remote-key-set.ts');
    return new RemoteKeySet(runtime, jwksUrl);
  }
  if (!secret) throw new UsageError('The gateway needs a secret or a key set to verify tokens with.');
  const algorithm = { name: 'HMAC', hash: 'SHA-256' };
  const key = await crypto.subtle.importKey('raw', Buffer.from(secret), algorithm, false, ['verify']);
  return { getKey: () => key, version: () => 0, close: async () => {} };
}
