import type { Database } from '../../database/database.ts';

/** Where this replica was told to find its database. */
export interface Deployment {
  /** `DEPLOYMENT_NAME`, or else the hosts in `DATABASE_URL`. */
  readonly name: string;
  /** The ports in `DATABASE_URL`. Undefined where the name is set by hand. */
  readonly ports: string | undefined;
}

export function deploymentOf(name: string | undefined, addresses: Database['addresses']): Deployment {
  if (name !== undefined || !addresses) return { name: name ?? 'embedded', ports: undefined };
  const listOf = (items: string[]): string => [...new Set(items)].sort().join();
  return {
    name: listOf(addresses.map(({ host }) => host.toLowerCase())),
    ports: listOf(addresses.map(({ port }) => String(port))),
  };
}

/** What tells a database, and one line of its history, from every other. A part that the role may not read is empty. */
export interface Identity {
  /** The system identifier, which `initdb` makes and a physical copy keeps. */
  readonly cluster: string;
  /** The OIDs of the database and of the run table. Restoring a dump makes at least one of them anew. */
  readonly database: string;
  /** PostgreSQL starts a new timeline when it promotes a standby or ends a point-in-time recovery. */
  readonly timeline: string;
  readonly deployment: string;
  /** Those through which replicas have reached this timeline. */
  readonly ports: readonly string[];
}

/** SQL for the first three parts of the identity, with a space between them. */
export const SERVER_IDENTITY = '(select breakwater.server_identity())';

export function identityOf(server: string, { name, ports }: Deployment): Identity {
  const [cluster = '', database = '', timeline = ''] = server.split(' ');
  return { cluster, database, timeline, deployment: name, ports: ports === undefined ? [] : [ports] };
}

/** Why the database that was found is a copy of the stored one, or a restore of it. Undefined if it is that database. */
export function whyCopy(stored: Identity, found: Identity): string | undefined {
  // A right to read the identifier may be given or taken away, which makes no other server of it.
  if (stored.cluster && found.cluster && stored.cluster !== found.cluster)
    return 'It is on another PostgreSQL cluster.';
  if (stored.database !== found.database) return 'It has been restored from a dump, or copied.';
  if (stored.deployment !== found.deployment)
    return `Its deployment was named "${stored.deployment}", and is now named "${found.deployment}".`;
  // A clone on the same host differs from a promoted standby only in that no replica has used its port before.
  if (hasFailedOver(stored, found) && stored.ports.length > 0 && hasNewPorts(stored, found))
    return 'It is a promoted copy on another port.';
  return undefined;
}

export function hasFailedOver(stored: Identity, found: Identity): boolean {
  return stored.timeline !== found.timeline;
}

export function hasNewPorts(stored: Identity, found: Identity): boolean {
  return found.ports.some((ports) => !stored.ports.includes(ports));
}
