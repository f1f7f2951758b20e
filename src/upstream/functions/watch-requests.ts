import { AsyncLocalStorage } from 'node:async_hooks';
import { subscribe, unsubscribe } from 'node:diagnostics_channel';

interface WatchedRequest {
  /** Only node:http sets `complete`. undici reports a truncated response as an error. */
  response?: { readonly statusCode: number; readonly complete?: boolean };
  error?: { readonly code?: unknown };
}

type ChannelMessage = WatchedRequest & { readonly request: { readonly method: string } };

const NEVER_CONNECTED = new Set<unknown>([
  'ECONNREFUSED',
  'ENOTFOUND',
  'EAI_AGAIN',
  'UND_ERR_CONNECT_TIMEOUT',
]);

const watchedRequests = new AsyncLocalStorage<WatchedRequest[]>();
const byRequest = new WeakMap<object, WatchedRequest>();

function began(message: unknown): void {
  const { request } = message as ChannelMessage;
  const requests = watchedRequests.getStore();
  if (!requests || /^(GET|HEAD|OPTIONS|CONNECT)$/.test(request.method)) return;
  const watched = {};
  requests.push(watched);
  byRequest.set(request, watched);
}

function ended(message: unknown): void {
  const { request, ...ending } = message as ChannelMessage;
  Object.assign(byRequest.get(request) ?? {}, ending);
}

const listeners = Object.entries({
  'http.client.request.created': began,
  'http.client.response.finish': ended,
  'http.client.request.error': ended,
  'undici:request:create': began,
  'undici:request:headers': ended,
  'undici:request:error': ended,
});
// A subscriber slows every HTTP request of the process, so we subscribe only while a function is being watched.
let watches = 0;

/**
 * Runs a function that calls an SDK, and observes its requests through node:http, fetch and undici. Many SDKs retry by
 * themselves and report only the last response. `resent` means that an earlier request may have done the work.
 * `anySucceeded` means that one of the requests succeeded.
 */
export async function watchRequests<T>(
  work: () => Promise<T>,
): Promise<{ result: T; resent: boolean; anySucceeded: boolean }> {
  if (watches++ === 0) for (const [channel, listener] of listeners) subscribe(channel, listener);
  try {
    const requests: WatchedRequest[] = [];
    const result = await watchedRequests.run(requests, work);
    const anySucceeded = requests.some(({ response }) => response && response.statusCode < 400);
    const lastStatus = requests.pop()?.response?.statusCode;
    return { result, resent: requests.some((request) => isInDoubt(request, lastStatus)), anySucceeded };
  } finally {
    if (--watches === 0) for (const [channel, listener] of listeners) unsubscribe(channel, listener);
  }
}

/** Runs work whose requests are a test's own, and say nothing about the function that is being watched. */
export function unwatched<T>(work: () => T): T {
  return watchedRequests.exit(work);
}

function isInDoubt({ response, error }: WatchedRequest, lastStatus: number | undefined): boolean {
  if (!response) return !NEVER_CONNECTED.has(error?.code);
  const { statusCode, complete = !error } = response;
  if (statusCode < 400) return !complete;
  // An earlier 5xx is in doubt, unless it equals the last status. The datasource's classification of that status covers
  // both.
  return statusCode >= 500 && statusCode !== lastStatus;
}
