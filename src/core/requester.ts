/** The request or the run on whose behalf some work waits. */
export interface Requester {
  /** Identifies the request or the run. A limiter counts it once, however many calls it makes. */
  readonly id: string;
  /** The token's subject, a background run's tenant, or else `id`. Fair queues serve callers in round robin. */
  readonly callerId: string;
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
