import { EventEmitter } from 'node:events';
import { createRequire } from 'node:module';
import pg from 'pg';
import { UsageError } from '../../core/usage-error.ts';
import { refuseStream } from '../connections/kysely-dialect.ts';
import type { Result } from '../connections/result.ts';
import type { Attempt } from '../writes/attempt/attempt.ts';
import { LibraryStatements } from './library-statements.ts';

// Libraries count on how node-postgres spells a parameter, such as a Date in the local time zone.
const { prepareValue } = createRequire(import.meta.url)('pg/lib/utils.js') as {
  prepareValue: (value: unknown) => unknown;
};

type Query = pg.QueryConfig & { readonly rowMode?: string };

/**
 * Makes `tx.client`. It is a real `pg.Pool`, because some libraries take anything else for the settings of a new pool. It
 * never connects: it and each client that it lends run their statements in the attempt.
 */
export function createUnitPool(attempt: Attempt): pg.Pool {
  const statements = new LibraryStatements(attempt);

  function withQuery<Client extends object>(client: Client): Client {
    const query = async (given: string | Query, values?: unknown[]): Promise<pg.QueryResult> => {
      const config = typeof given === 'string' ? { text: given } : given;
      if (typeof config?.text !== 'string')
        throw new UsageError('tx.client.query() needs the text of a statement.');
      const parameters = (values ?? config.values ?? []).map((value) => prepareValue(value));
      return pgResultOf(await statements.run(client, config.text, parameters), config);
    };
    return Object.assign(client, {
      query(...given: Parameters<typeof query>) {
        // A cursor or a callback would never hear of a rejected promise, so these throw at once.
        if (typeof (given[0] as Partial<pg.Submittable> | undefined)?.submit === 'function') refuseStream();
        refuseCallback(given.at(-1));
        return query(...given);
      },
    });
  }

  return Object.assign(withQuery(new pg.Pool()), {
    // Kysely would open a connection of this class to cancel a statement.
    Client: undefined,
    // A library with its own copy of `pg` may take this pool for settings, and would then connect outside the unit of work.
    stream(): never {
      throw new UsageError(
        "A library took tx.client for connection settings, as it uses another copy of pg than Breakwater's. Make them share one, with `npm dedupe`.",
      );
    },
    connect(callback?: unknown) {
      refuseCallback(callback);
      return Promise.resolve(withQuery(Object.assign(new EventEmitter(), { release() {} })));
    },
    async end() {},
  });
}

function refuseCallback(argument: unknown): void {
  if (typeof argument === 'function')
    throw new UsageError('tx.client takes no callbacks. Await its promises.');
}

const TAG = /^([A-Z]+)(?: \d+)??(?: (\d+))?(?: [A-Z].*)?$/;

function pgResultOf(
  { tag, fields = [], stored }: Result,
  { rowMode, types = pg.types }: Query,
): pg.QueryResult {
  const [, command = null, count] = TAG.exec(tag) ?? [];
  const parsers = fields.map(
    ({ dataTypeID }) => types.getTypeParser(dataTypeID, 'text') as (text: string) => unknown,
  );
  const rows = stored.map(({ texts }) => {
    const values = texts.map((text, i) => (text === null ? null : parsers[i]!(text)));
    return rowMode === 'array' ? values : Object.fromEntries(fields.map(({ name }, i) => [name, values[i]]));
  });
  return {
    command,
    rowCount: count === undefined ? null : Number(count),
    oid: 0,
    rows,
    fields,
  } as pg.QueryResult;
}
