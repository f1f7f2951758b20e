import { QueryHelper } from '@mikro-orm/core';
import type { EntityManager } from '@mikro-orm/postgresql';
import { fingerprint } from '../../core/plain-data.ts';

/** Who is asking, as far as the database is concerned. Only calls with equal views share a query or a commit. */
export interface View {
  /** MikroORM's filters by name: on, off, or on with these arguments. */
  readonly filters?: Readonly<Record<string, boolean | Readonly<Record<string, unknown>>>>;
  /** PostgreSQL's settings for the transaction, such as the one that a row-level security policy reads. */
  readonly settings?: Readonly<Record<string, string>>;
}

/** A view, with the text that equal views have in common. */
export interface KnownView extends View {
  readonly id: string;
}

export const DEFAULT_VIEW: KnownView = { id: '' };

export function narrowView(view: View, more: View): KnownView {
  const settings = { ...view.settings, ...more.settings };
  const merged = {
    filters: { ...view.filters, ...more.filters },
    settings: Object.keys(settings).length > 0 ? settings : undefined,
  };
  return { ...merged, id: fingerprint(merged) ?? crypto.randomUUID() };
}

/** Makes `em.find` and its kin obey the view's filters, unless a call says otherwise. */
export function imposeFilters(em: EntityManager, { filters }: View): void {
  if (!filters) return;
  const applyFilters = em.applyFilters.bind(em);
  em.applyFilters = (entity, where, options, ...rest) =>
    applyFilters(
      entity,
      where,
      options === false ? false : QueryHelper.mergePropertyFilters(filters, options),
      ...rest,
    );
}
