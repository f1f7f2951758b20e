import { UsageError } from '../../core/usage-error.ts';
import { sqlState } from '../../database/connections/failures.ts';
import { causesOf } from '../failure.ts';

/** Runs one statement with `$1` parameters, and rejects if it fails. What it resolves to doesn't matter. */
export type SendSql = (sql: string, parameters: string[]) => PromiseLike<unknown>;

/** A node-postgres client that is in a transaction, or a function that runs SQL in one. */
export type CallerClient = SendSql | { readonly query: SendSql };

const WHAT_TO_GIVE =
  'Give it the pg client on which you sent BEGIN, or a function (sql, parameters) => Promise that runs SQL in your transaction.';

export function senderOf(client: CallerClient): SendSql {
  if (typeof client !== 'function' && typeof client?.query !== 'function')
    throw new UsageError(`within() can't use its first argument. ${WHAT_TO_GIVE}`);
  return (sql, parameters) => {
    const sent = typeof client === 'function' ? client(sql, parameters) : client.query(sql, parameters);
    if (isPromise(sent)) return sent;
    throw new UsageError(
      "The client given to within() returned no promise, so nothing shows that its statement ran. Return the query's promise.",
    );
  };
}

/** The host may have its own copy of `pg`, so a pool is known by one of its documented members. */
export function refusePool(client: CallerClient): void {
  if ('totalCount' in client)
    throw new UsageError(
      `within() was given a pool, whose statements are in no transaction. ${WHAT_TO_GIVE}`,
    );
}

export function isPromise(value: unknown): value is PromiseLike<unknown> {
  return typeof (value as Partial<PromiseLike<unknown>> | undefined)?.then === 'function';
}

interface PrismaError {
  readonly meta?: { readonly driverAdapterError?: { readonly cause?: { readonly originalCode?: string } } };
}

/** Whether PostgreSQL answered with one of `states`, however the caller's library has wrapped its error. */
export function failedWith(error: unknown, ...states: string[]): boolean {
  return causesOf(error).some((each) => {
    const prismaState = (each as PrismaError | undefined)?.meta?.driverAdapterError?.cause?.originalCode;
    return states.includes(prismaState ?? sqlState(each) ?? '');
  });
}
