import type { ConnectionParameters } from './connection-parameters.ts';

export type TlsMode = Exclude<ConnectionParameters['sslmode'], 'allow' | 'prefer' | undefined>;

/**
 * Decides once whether a host gets TLS. There is no second try without it, as anybody on the network could force that.
 * Its errors finish a sentence that begins with "DATABASE_URL".
 */
export function tlsModeOf(parameters: ConnectionParameters, mustVerify: boolean): TlsMode {
  const { sslmode, sslrootcert, sslcert, sslnegotiation, channel_binding: binding } = parameters;
  const needsTls = binding === 'require' || sslnegotiation === 'direct';
  if (sslmode === 'disable' && needsTls) {
    throw new Error(
      'needs TLS for channel_binding=require or sslnegotiation=direct, but has sslmode=disable',
    );
  }
  if (sslmode === 'disable' || sslmode === 'no-verify') return sslmode;
  // The machine's authorities sign for anybody, so only the name tells one server from another.
  if (mustVerify || sslrootcert === 'system') return 'verify-full';
  if (sslmode !== undefined && sslmode !== 'allow' && sslmode !== 'prefer') return sslmode;
  return needsTls || sslrootcert || sslcert ? 'require' : 'disable';
}
