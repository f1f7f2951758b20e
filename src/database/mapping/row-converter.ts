import type { EntityMetadata, EntityProperty } from '@mikro-orm/core';
import type { EntityManager } from '@mikro-orm/postgresql';
import type { Row } from '../connections/driver.ts';
import { type Fields, isToOne, snapshotProperties } from './snapshot.ts';

type Convert = (stored: unknown) => unknown;

/**
 * Makes a row's snapshot without making its entity first, which is most of a read's cost. Undefined where only the
 * entity knows its values, as with inheritance, embeddables and accessors.
 */
export function rowConverter(em: EntityManager, meta: EntityMetadata): ((row: Row) => Fields) | undefined {
  if (meta.root.inheritanceType || meta.forceConstructor || em.config.get('forceUndefined')) return undefined;
  const properties = snapshotProperties(meta);
  if (!properties.every(isDirect)) return undefined;

  const converters = properties.map((prop) => [prop.name, converterFor(em, prop)] as const);
  const mapColumns = em.getComparator().getResultMapper(meta);
  return (row) => {
    const data = mapColumns(row) as Fields;
    const snapshot: Fields = {};
    for (const [name, convert] of converters) {
      const stored = data[name];
      snapshot[name] = convert && stored != null ? convert(stored) : stored;
    }
    return snapshot;
  };
}

function isDirect(prop: EntityProperty): boolean {
  if (prop.getter || prop.setter || prop.accessor || prop.hydrate === false || prop.persist === false)
    return false;
  if (!isToOne(prop)) return prop.kind === 'scalar' && !prop.array;
  const target = prop.targetMeta;
  return (
    !prop.polymorphic &&
    !prop.targetKey &&
    !target?.compositePK &&
    target?.getPrimaryProp().kind === 'scalar' &&
    target.getPrimaryProp().runtimeType !== 'Date'
  );
}

function converterFor(em: EntityManager, prop: EntityProperty): Convert | undefined {
  if (isToOne(prop)) {
    const key = prop.targetMeta!.getPrimaryProp();
    const convert = converterFor(em, key);
    return prop.mapToPk ? convert : (stored) => ({ [key.name]: convert ? convert(stored) : stored });
  }
  const { customType } = prop;
  const platform = em.getPlatform();
  return (
    customType &&
    ((stored) => customType.convertToJSValue(stored, platform, { key: prop.name, mode: 'hydration' }))
  );
}
