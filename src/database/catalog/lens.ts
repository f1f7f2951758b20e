import type { EntityManager } from '@mikro-orm/postgresql';
import { LRUCache } from 'lru-cache';
import { UsageError } from '../../core/usage-error.ts';
import { copyData, fingerprint } from '../../core/values/plain-data.ts';
import type { Statement } from '../connections/driver.ts';
import { type FilterSwitches, variablesOfFilters } from '../orm/filters.ts';

/** Who is asking, as far as the database is concerned. */
export interface Lens {
  /** Tells whose a run, a signal or an idempotency key is. By default, equal filters and settings make one tenant. */
  readonly tenant?: string | undefined;
  /** MikroORM's filters by name: on, off, or on with these arguments. */
  readonly filters?: FilterSwitches;
  /** PostgreSQL's settings for the call, such as the one that a row-level security policy reads. */
  readonly settings?: Readonly<Record<string, string>>;
}

/** With these, one name may mean another table, or other rights on it. */
const CHANGES_THE_CATALOG = new Set(['role', 'session_authorization', 'search_path', 'row_security']);

type LensFields = Partial<Pick<KnownLens, 'tenant' | 'filters' | 'settings' | 'schema'>>;

const known = new LRUCache<string, KnownLens>({ max: 10_000 });

/** A lens, and what follows from it. */
export class KnownLens implements Lens {
  /** Equal for equal lenses. */
  readonly id: string;
  readonly tenant: Lens['tenant'];
  readonly filters: Lens['filters'];
  readonly settings: Lens['settings'];
  /** Of the user's own entity manager. */
  readonly schema: string | undefined;
  /** The same rows, whatever the filters say. */
  readonly unfiltered: KnownLens;
  /** Equal where the catalog looks the same. */
  readonly catalogId: string;
  /** Equal where calls may take turns in one transaction: each one's `apply` then replaces all of the last one's. */
  readonly sharingId: string;
  /** Sets the role and the search path. */
  readonly enter: Statement | undefined;
  /** Sets the other settings. */
  readonly apply: Statement | undefined;

  constructor(id: string, { tenant, filters, settings, schema }: LensFields) {
    this.id = id;
    this.tenant = tenant;
    this.filters = filters;
    this.settings = settings;
    this.schema = schema;
    this.unfiltered = filters || tenant !== undefined ? lensOf({ settings, schema }) : this;

    const all = Object.entries(settings ?? {});
    const fixed = all.filter(([name]) => CHANGES_THE_CATALOG.has(name));
    const others = all.filter(([name]) => !CHANGES_THE_CATALOG.has(name));
    this.enter = setAll(fixed);
    this.apply = setAll(others);
    this.catalogId = settings || schema ? JSON.stringify([fixed, schema, Boolean(settings)]) : '';
    // PostgreSQL's own settings, such as the time zone, change how every value is spelled.
    const shared = others.map(([name, value]) => (name.includes('.') ? name : [name, value]));
    this.sharingId = this.catalogId && this.catalogId + JSON.stringify(shared);
  }

  narrow(more: Lens & { readonly schema?: string | undefined }): KnownLens {
    const settings = { ...this.settings };
    for (const name in more.settings) settings[name.toLowerCase()] = String(more.settings[name] ?? '');
    return lensOf({
      tenant: more.tenant === undefined ? this.tenant : String(more.tenant),
      filters: unlessEmpty({ ...this.filters, ...more.filters }),
      settings: unlessEmpty(settings),
      schema: more.schema ?? this.schema,
    });
  }
}

export const DEFAULT_LENS = new KnownLens('', {});

/** A lens that is misspelt would hide nothing, and every object would be the same setting. */
export function checkedLens(lens: Lens): Lens {
  if (lens instanceof KnownLens) return lens;
  for (const name in lens)
    if (name !== 'filters' && name !== 'settings' && name !== 'tenant')
      throw new UsageError(`db.with() takes filters, settings and tenant, but not "${name}".`);
  for (const name in lens.settings) {
    const value: unknown = lens.settings[name];
    if (Object(value) === value && !Array.isArray(value))
      throw new UsageError(`The setting "${name}" must be text, but is an object.`);
  }
  return lens;
}

/** What the user's own entity manager says of its request: its schema, and its session for row-level security. */
export function lensOfManager(em: EntityManager): KnownLens {
  const { variables = {}, role } = em.getSessionContext() ?? {};
  return DEFAULT_LENS.narrow({
    settings: { ...asSettings(variables), ...(role && { role }) },
    schema: em.schema,
  });
}

/** A filter with `rls` is also a policy, which reads the filter's arguments from settings. */
export function withFilterSettings(em: EntityManager, lens: Lens): Lens {
  const variables = lens.filters && unlessEmpty(variablesOfFilters(em, lens.filters));
  return variables ? { ...lens, settings: { ...asSettings(variables), ...lens.settings } } : lens;
}

function asSettings(variables: Record<string, unknown>): Record<string, string> {
  const text = (value: unknown): string => (value instanceof Date ? value.toISOString() : String(value));
  return Object.fromEntries(Object.entries(variables).map(([name, value]) => [name, text(value)]));
}

function lensOf({ tenant, filters, settings, schema }: LensFields): KnownLens {
  if (tenant === undefined && !filters && !settings && !schema) return DEFAULT_LENS;
  const parts = { tenant, filters, settings, schema };
  const id = fingerprint(parts);
  if (id === undefined) return new KnownLens(crypto.randomUUID(), parts);
  let lens = known.get(id);
  if (!lens) known.set(id, (lens = new KnownLens(id, copyData(parts))));
  return lens;
}

function unlessEmpty<T extends object>(record: T): T | undefined {
  for (const _ in record) return record;
  return undefined;
}

/** For the transaction only, so that they hold behind a pooler and never reach the connection's next user. */
function setAll(settings: readonly [string, string][]): Statement | undefined {
  if (settings.length === 0) return undefined;
  const calls = settings.map((_, i) => `set_config($${2 * i + 1}, $${2 * i + 2}, true)`);
  return { sql: `select ${calls.join(', ')}`, parameters: settings.flat(), reused: true };
}
