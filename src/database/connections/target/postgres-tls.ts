import { X509Certificate } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { isIP } from 'node:net';
import { join } from 'node:path';
import {
  checkServerIdentity,
  type ConnectionOptions,
  createSecureContext,
  getCACertificates,
  type PeerCertificate,
  type SecureContext,
} from 'node:tls';
import type { ConnectionParameters } from './connection-parameters.ts';
import type { TlsMode } from './tls-mode.ts';

const DEFAULT_FILES = {
  sslrootcert: 'root.crt',
  sslcrl: 'root.crl',
  sslcert: 'postgresql.crt',
  sslkey: 'postgresql.key',
};

/** TLS as libpq sets it up. Its errors finish a sentence that begins with "DATABASE_URL". */
export class PostgresTls {
  readonly #mode: TlsMode;
  readonly #parameters: ConnectionParameters;
  readonly #defaultFolder: string | undefined;
  #latest: { readonly files: string; readonly context: SecureContext } | undefined;

  constructor(mode: TlsMode, parameters: ConnectionParameters, home: string | undefined) {
    this.#mode = mode;
    this.#parameters = parameters;
    this.#defaultFolder = home && join(home, '.postgresql');
  }

  /** Reads the files anew each time, so that renewed certificates need no restart. */
  options(): ConnectionOptions {
    const { sslrootcert, sslpassword, ssl_min_protocol_version, ssl_max_protocol_version } = this.#parameters;
    const system = sslrootcert === 'system';
    const ca = system || this.#mode === 'no-verify' ? undefined : this.#read('sslrootcert');
    if (!ca && this.#mode === 'verify-ca') {
      throw new Error("needs sslrootcert, the file of the server's authority, with sslmode=verify-ca");
    }
    const verifies = ca !== undefined || this.#mode === 'verify-full';
    const crl = verifies ? this.#read('sslcrl') : undefined;
    const cert = this.#read('sslcert');
    const key = cert || this.#parameters.sslkey ? this.#read('sslkey') : undefined;
    if (!cert !== !key) throw new Error('needs both sslcert and sslkey, or neither');

    const files = [ca, crl, cert, key].join();
    if (this.#latest?.files !== files) {
      // Node would pass over an authority that it can't parse.
      if (ca) attempt('names an sslrootcert that holds no certificate', () => new X509Certificate(ca));
      const context = attempt("has an sslcert, sslkey, sslpassword or sslcrl that can't be used", () =>
        createSecureContext({
          ca: system ? [...getCACertificates(), ...getCACertificates('system')] : ca,
          // Node takes only the first list of a text.
          crl: crl?.split(/(?<=-----END X509 CRL-----)\s+(?=\S)/),
          cert,
          key,
          passphrase: sslpassword,
          minVersion: ssl_min_protocol_version,
          maxVersion: ssl_max_protocol_version,
        }),
      );
      this.#latest = { files, context };
    }
    return {
      secureContext: this.#latest.context,
      rejectUnauthorized: verifies,
      checkServerIdentity: this.#mode === 'verify-full' ? checkHost : () => undefined,
    };
  }

  #read(parameter: keyof typeof DEFAULT_FILES): string | undefined {
    const usual = this.#defaultFolder && join(this.#defaultFolder, DEFAULT_FILES[parameter]);
    const path = this.#parameters[parameter] || (usual && existsSync(usual) ? usual : undefined);
    if (!path) return undefined;
    const text = attempt(`names an ${parameter} that can't be read`, () => readFileSync(path, 'utf8'));
    if (!text.includes('-----BEGIN ')) throw new Error(`names an ${parameter} that is not a PEM file`);
    return text;
  }
}

/** Unlike Node, libpq also finds an address among a certificate's names, or in its common name. */
function checkHost(host: string, certificate: PeerCertificate): Error | undefined {
  const names = certificate.subjectaltname?.split(', ') ?? [];
  const listsAddresses = names.some((name) => name.startsWith('IP Address:'));
  const named = names.includes(`DNS:${host}`) || (!listsAddresses && certificate.subject?.CN === host);
  return isIP(host) && named ? undefined : checkServerIdentity(host, certificate);
}

/** Keeps only the code of a failure, as its message may quote a path that is really a key. */
function attempt<T>(problem: string, work: () => T): T {
  let code: string | undefined;
  try {
    return work();
  } catch (error) {
    ({ code } = error as NodeJS.ErrnoException);
  }
  throw new Error(code ? `${problem} (${code})` : problem);
}
