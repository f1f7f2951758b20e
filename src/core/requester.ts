/** The request or the run on whose behalf some work waits. */
export interface Requester {
  /** Identifies the request or the run. A limiter counts it once, however many calls it makes. */
  readonly id: string;
  /** The token's subject, or else the request's own id. Fair queues serve callers in round robin. */
  readonly callerId: string;
}

/** A requester for work that belongs to no single request. All work under one name counts as one caller. */
export function sharedRequester(name: string): Requester {
  return { id: name, callerId: name };
}

/** The requester of work outside any request or run. */
export const ENGINE = sharedRequester('engine');
