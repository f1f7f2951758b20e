import { AsyncLocalStorage, AsyncResource } from 'node:async_hooks';
import { objectId } from './values/object-id.ts';
import { fingerprint } from './values/plain-data.ts';

const own = new WeakSet<object>();

/** Node has no public way to list the stores of an async context, but an `AsyncResource` keeps them in a map. */
const FRAME = Object.getOwnPropertySymbols(new AsyncResource('breakwater.stores')).find(
  ({ description }) => description === 'context_frame',
);

/** Makes an `AsyncLocalStorage` that `foreignStoresId` leaves out. */
export function ownStorage<T>(): AsyncLocalStorage<T> {
  const storage = new AsyncLocalStorage<T>();
  own.add(storage);
  return storage;
}

/**
 * Identifies, from inside a scope, what the application and its libraries keep in the async context. Two ids are equal
 * only if every such store has the same value. Gives undefined if Node doesn't show the stores, as Node 22 doesn't.
 */
export function foreignStoresId(): string | undefined {
  const resource: object = new AsyncResource('breakwater.stores');
  const stores = FRAME && (resource as Record<symbol, Map<object, unknown> | undefined>)[FRAME];
  if (typeof stores?.[Symbol.iterator] !== 'function') return undefined;
  let id = '';
  for (const [storage, store] of stores) {
    if (store === undefined || own.has(storage)) continue;
    const value = Object(store) === store ? `#${objectId(store as object)}` : fingerprint(store);
    if (value === undefined) return undefined;
    id += `${objectId(storage)}=${value};`;
  }
  return id;
}
