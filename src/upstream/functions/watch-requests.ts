import { AsyncLocalStorage } from 'node:async_hooks';
import { subscribe, unsubscribe } from 'node:diagnostics_channel';

interface WatchedRequest {
  /** `complete` is node:http's. undici reports an answer that was cut off as an error. */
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
// A subscriber slows every request of the process, so there is one only while something is watched.
let watches = 0;

/**
 * Runs a function that calls an SDK. Many SDKs send a request again by themselves, and tell only of the last
 * answer. `resent` says that an earlier request, by node:http, fetch or undici, may have done the work, and
 * `anySucceeded` that one of its requests was answered with a success.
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

function isInDoubt({ response, error }: WatchedRequest, lastStatus: number | undefined): boolean {
  if (!response) return !NEVER_CONNECTED.has(error?.code);
  const { statusCode, complete = !error } = response;
  if (statusCode < 400) return !complete;
  // What the datasource says of the last status holds for an earlier one that is the same.
  return statusCode >= 500 && statusCode !== lastStatus;
}
