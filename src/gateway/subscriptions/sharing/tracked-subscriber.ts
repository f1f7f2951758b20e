import type { Scope } from '../../../core/scope.ts';
import { JournaledDb } from '../../../durable/effects/journaled-db.ts';
import { FOR_ACCESS_RULES } from '../../auth/access-rules.ts';
import { REQUEST_STATE, type RequestContext } from '../../request-state.ts';

/**
 * What a read of rows needs of its scope. These decide how it waits, and never what it finds. Anything else, such as an
 * upstream call, a write, raw SQL or the start of a workflow, needs the scope's `runtime`.
 */
const FOR_READS = new Set<PropertyKey>([
  'id',
  'callerId',
  'db',
  'deadline',
  'cancellation',
  'background',
  'transaction',
  'journal',
] satisfies (keyof Scope)[]);

/** Gives a scope that works as the given one, and calls `onUse` when it is used for more than a read of rows. */
export function trackedScope(scope: Scope, onUse: () => void): Scope {
  return tracked(scope, onUse, (key) => FOR_READS.has(key));
}

/**
 * Gives a context that works as the given one, and calls `onUse` when anything but its `db` is used. The access rules
 * don't count, because they look only at whether there is a caller, and at its scopes.
 */
export function trackedContext(context: RequestContext, onUse: () => void): RequestContext {
  const isDbFree = hasOwnDb(context);
  const isFree = (key: PropertyKey): boolean => key === REQUEST_STATE || (key === 'db' && isDbFree);
  return tracked(context, onUse, isFree);
}

/** The application may keep anything under the name `db`, or add to ours. Ours alone differs only by its lens. */
export function hasOwnDb({ db, [REQUEST_STATE]: { scope } }: RequestContext): boolean {
  return (
    db instanceof JournaledDb &&
    Object.getPrototypeOf(db) === JournaledDb.prototype &&
    db.runtime === scope.runtime &&
    Reflect.ownKeys(db).every((key) => key === 'runtime')
  );
}

function tracked<T extends object>(target: T, onUse: () => void, isFree: (key: PropertyKey) => boolean): T {
  const used = <Result>(result: Result): Result => (onUse(), result);
  return new Proxy(target, {
    get(_, key): unknown {
      if (key === FOR_ACCESS_RULES) return target;
      return isFree(key) ? Reflect.get(target, key) : used(Reflect.get(target, key));
    },
    has: (_, key) => used(Reflect.has(target, key)),
    ownKeys: () => used(Reflect.ownKeys(target)),
    // An assignment comes through this trap too.
    getOwnPropertyDescriptor: (_, key) => used(Reflect.getOwnPropertyDescriptor(target, key)),
    deleteProperty: (_, key) => used(Reflect.deleteProperty(target, key)),
  });
}
