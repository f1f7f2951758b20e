import type { EntityManager } from '@mikro-orm/postgresql';

/** For a column whose name starts with a digit, MikroORM generates code such as `row.2fa`, which is a syntax error. */
export function allowLeadingDigits(em: EntityManager): void {
  const comparator = em.getComparator() as unknown as { wrap(key: string): string };
  const { wrap } = Object.getPrototypeOf(comparator) as { wrap: (key: string) => string };
  comparator.wrap = (key) => (/^\d\w*$/.test(key) ? `['${key}']` : wrap.call(comparator, key));
}
