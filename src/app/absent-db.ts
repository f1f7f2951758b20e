import { UsageError } from '../core/usage-error.ts';
import { checkedLens, DEFAULT_LENS, type KnownLens } from '../database/catalog/lens.ts';
import type { Db } from '../database/db.ts';

function refuse(): never {
  throw new UsageError(
    'This application has no database. Set DATABASE_URL, or in a project, export an entity from a file in datasources/database/.',
  );
}

function absentDbWith(lens: KnownLens): Db & { readonly lens: KnownLens } {
  return {
    lens,
    get: refuse,
    getOrFail: refuse,
    find: refuse,
    count: refuse,
    page: refuse,
    watch: refuse,
    read: refuse,
    query: refuse,
    update: refuse,
    unitOfWork: refuse,
    with: (more) => (more.filters || more.settings ? refuse() : absentDbWith(lens.narrow(checkedLens(more)))),
  };
}

/** The `db` of an application without a database. It can still name a tenant, for upstream calls. */
export const absentDb: Db = absentDbWith(DEFAULT_LENS);
