import type { EntityManager } from '@mikro-orm/postgresql';
import { LRUCache } from 'lru-cache';
import { UsageError } from '../../core/usage-error.ts';
import { copyData, fingerprint } from '../../core/values/plain-data.ts';
import type { Statement } from '../connections/driver.ts';
import { type FilterSwitches, isTenantFilter, variablesOfFilters } from '../orm/filters.ts';

/** Says who is calling: the tenant, and the filters and settings that decide which rows the caller sees. */
export interface Lens {
  /**
   * Names the tenant that owns a run, a signal or an idempotency key. By default, equal filters and settings make one
   * tenant.
   */
  readonly tenant?: string | undefined;
  /** MikroORM's filters by name: on, off, or on with these arguments. */
  readonly filters?: FilterSwitches;
  /** PostgreSQL's settings for the call, such as the one that a row-level security policy reads. */
  readonly settings?: Readonly<Record<string, string>>;
}

/** These settings can make a name mean another table, or change the rights on it. */
const CHANGES_THE_CATALOG = new Set(['role', 'session_authorization', 'search_path', 'row_security']);

type LensFields = Partial<Pick<KnownLens, 'tenant' | 'filters' | 'settings' | 'schema'>>;

const known = new LRUCache<string, KnownLens>({ max: 10_000 });

/** A lens together with the ids and statements that are derived from it. Equal lenses usually share one instance. */
export class KnownLens implements Lens {
  /** Equal lenses have equal ids. */
  readonly id: string;
  readonly tenant: Lens['tenant'];
  readonly filters: Lens['filters'];
  readonly settings: Lens['settings'];
  /** The schema of the user's own entity manager, if it has one. */
  readonly schema: string | undefined;
  /** True if it has a tenant's filter, which writes must pass. */
  readonly checksWrites: boolean;
  /** This lens with only its settings and schema. */
  readonly unfiltered: KnownLens;
  /** Lenses with equal ids see the same catalog, and so share a snapshot of it. */
  readonly catalogId: string;
  /**
   * Lenses with equal ids may share a transaction, because each one's `apply` overwrites all that the previous one set.
   */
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
    this.checksWrites = Object.keys(filters ?? {}).some((name) => isTenantFilter(filters, name));
    this.unfiltered = filters || tenant !== undefined ? lensOf({ settings, schema }) : this;

    const all = Object.entries(settings ?? {});
    const fixed = all.filter(([name]) => CHANGES_THE_CATALOG.has(name));
    const others = all.filter(([name]) => !CHANGES_THE_CATALOG.has(name));
    this.enter = setAll(fixed);
    this.apply = setAll(others);
    this.catalogId = settings || schema ? JSON.stringify([fixed, schema, Boolean(settings)]) : '';
    // PostgreSQL's own settings, such as the time zone, change how values are printed, so their values must match too.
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

/**
 * Refuses a misspelt member, which would hide no rows, and an object as a setting, as all objects would give the same
 * text.
 */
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

/**
 * Makes a lens from the schema and the row-level security session that the user's own entity manager has for this
 * request.
 */
export function lensOfManager(em: EntityManager): KnownLens {
  const { variables = {}, role } = em.getSessionContext() ?? {};
  return DEFAULT_LENS.narrow({
    settings: { ...asSettings(variables), ...(role && { role }) },
    schema: em.schema,
  });
}

/**
 * Adds the settings for filters with `rls`. Such a filter is also a policy, which reads its arguments from settings.
 */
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

/**
 * The settings last only for the transaction, so they work behind a pooler and never reach the connection's next user.
 */
function setAll(settings: readonly [string, string][]): Statement | undefined {
  if (settings.length === 0) return undefined;
  const calls = settings.map((_, i) => `set_config($${2 * i + 1}, $${2 * i + 2}, true)`);
  return { sql: `select ${calls.join(', ')}`, parameters: settings.flat(), reused: true };
}
