import { isLoopback } from '../../../core/settings/loopback.ts';
import type { Environment } from '../../../core/settings/settings-reader.ts';
import { type ConnectionParameters, readConnectionParameters, type Report } from './connection-parameters.ts';
import { PostgresTls } from './postgres-tls.ts';
import { tlsModeOf } from './tls-mode.ts';

export interface Address {
  /** A name, an IP address, or the folder of a socket. */
  readonly host: string;
  readonly port: number;
  /** Undefined for a connection without TLS. */
  readonly tls: PostgresTls | undefined;
}

/** Where and how to connect. */
export interface PostgresTarget {
  readonly parameters: ConnectionParameters;
  /** In the order in which they are tried. */
  readonly addresses: readonly Address[];
}

export interface TargetSettings {
  readonly url: string;
  /** libpq's variables such as PGSSLMODE, and HOME, under which libpq looks for certificates. */
  readonly libpqVariables?: Environment;
  /** In production, a server on another machine must prove who it is. */
  readonly production?: boolean;
}

/** Returns undefined if it has reported a problem. */
export function readPostgresTarget(
  { url, libpqVariables = {}, production = false }: TargetSettings,
  report: Report,
): PostgresTarget | undefined {
  const parameters = readConnectionParameters(url, libpqVariables, report);
  if (!parameters) return undefined;
  const { host: hosts = [''], port: ports = [5432] } = parameters;
  try {
    if (ports.length !== 1 && ports.length !== hosts.length) {
      throw new Error('needs one port for all of its hosts, or one for each');
    }
    const addresses = hosts.map((given, index): Address => {
      const host = given || 'localhost';
      const mode = host.startsWith('/') ? 'disable' : tlsModeOf(parameters, production && !isLoopback(host));
      const tls = mode === 'disable' ? undefined : new PostgresTls(mode, parameters, libpqVariables.HOME);
      // A wrong file is reported now, with the other settings.
      tls?.options();
      return { host, port: ports[index] ?? ports[0]!, tls };
    });
    return { parameters, addresses };
  } catch (error) {
    report('DATABASE_URL', (error as Error).message);
    return undefined;
  }
}
