import type { TLSSocket } from 'node:tls';
import { connectionRefusal, sqlState } from '../failures.ts';

/** node-postgres gives this error no code. */
const NO_TLS = 'The server does not support SSL connections';
const INVALID_AUTHORIZATION = '28000';
const UNCHECKED = 'sslmode=no-verify encrypts without checking who answers';

/** Adds what to change in DATABASE_URL to a connection's failure, if TLS is its cause. */
export function withTlsRemedy(error: NodeJS.ErrnoException, socket: TLSSocket): Error {
  const remedy = remedyFor(error, socket);
  return remedy ? connectionRefusal(remedy, error) : error;
}

function remedyFor(
  error: NodeJS.ErrnoException,
  { encrypted, authorizationError }: TLSSocket,
): string | undefined {
  const { code, message } = error;
  if (message === NO_TLS)
    return `${NO_TLS}. If the network to it is private, set sslmode=disable in DATABASE_URL`;
  if (!encrypted && sqlState(error) === INVALID_AUTHORIZATION && /encryption|SSL/.test(message))
    return `${message}. If the server demands TLS, set sslmode=require in DATABASE_URL`;
  // A socket also notes what was wrong with a certificate that it was told to accept, so the two must agree.
  if (code === undefined || code !== String(authorizationError)) return undefined;
  const remedy =
    code === 'ERR_TLS_CERT_ALTNAME_INVALID'
      ? 'Give DATABASE_URL a host that the certificate names'
      : 'If the provider has its own authority, download its certificate, and add sslrootcert=PATH to DATABASE_URL or set PGSSLROOTCERT';
  return `The server's certificate was refused (${message.trim()}). ${remedy}. ${UNCHECKED}`;
}
