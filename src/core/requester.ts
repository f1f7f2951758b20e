/** The part of a `Db` that says whose it is. */
export interface ScopeDb {
  readonly lens: { readonly id: string; readonly tenant: string | undefined };
}

/** The request or the run on whose behalf some work waits. */
export interface Requester {
  /** Identifies the request or the run. A limiter counts it once, however many calls it makes. */
  readonly id: string;
  /** The token's subject, a background run's tenant, or else `id`. Fair queues serve callers in round robin. */
  readonly callerId: string;
  readonly db?: ScopeDb | undefined;
}

/** Identifies a requester's tenant in a fair queue. Without a name, equal filters and settings make one tenant. */
export function tenantIdOf({ db }: Requester): string | undefined {
  const name = db?.lens.tenant || db?.lens.id;
  return name ? `tenant ${name}` : undefined;
}

/** The caller of a background run. A tenant's runs count as one caller, so that its backlog can't starve the others. */
export function callerOfRun({ id, tenant }: { readonly id: string; readonly tenant: string }): string {
  return tenant === '' ? id : `tenant ${tenant}`;
}

/** A requester for work that belongs to no single request. All work under one name counts as one caller. */
export function sharedRequester(name: string): Requester {
  return { id: name, callerId: name };
}

/** The requester of work outside any request or run. */
export const ENGINE = sharedRequester('engine');
