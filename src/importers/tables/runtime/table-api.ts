import { DecimalType, type EntityKey, type EntityName, type EntitySchema } from '@mikro-orm/core';
import { badInput, BreakwaterError, notFound } from '../../../core/breakwater-error.ts';
import type { Db } from '../../../database/db.ts';
import type { Key } from '../../../database/mapping/row-key.ts';
import { type Snapshot, snapshotOf, snapshotProperties } from '../../../database/mapping/snapshot.ts';
import { type Fields, isToOne, keyValuesOf, metaOf } from '../../../database/orm/entities.ts';
import type { Page } from '../../../database/reads/page.ts';
import type { Transaction } from '../../../database/transaction.ts';
import { conditionsOf } from './conditions.ts';
import { isSameDecimal, isSameValue } from './same-value.ts';

export interface TableApiOptions<Entity> {
  /** Maps a field to the entity's property where their names differ, as they do for a foreign key. */
  readonly properties?: Readonly<Record<string, EntityKey<Entity>>>;
  /** The fields that break ties in sorting, for a table that has no key or whose key must not be shown. */
  readonly shown?: readonly string[];
  /** The most that `first` may be. Default 100. */
  readonly maxFirst?: number;
}

export interface ListArguments {
  readonly first?: number | null;
  readonly after?: string | null;
  readonly where?: object | null;
  readonly orderBy?: readonly string[] | null;
  readonly direction?: 'ASC' | 'DESC' | null;
}

/**
 * An entity's rows, read and written with the arguments of the imported API. It takes any field that it is given, so
 * the schema alone says which columns a client can reach.
 */
export class TableApi<Entity extends object> {
  readonly #entity: EntitySchema<Fields>;
  readonly #options: TableApiOptions<Entity>;
  readonly #properties: ReadonlyMap<string, string>;

  constructor(entity: EntityName<Entity>, options: TableApiOptions<Entity>) {
    this.#entity = entity as never;
    this.#options = options;
    this.#properties = new Map(Object.entries(options.properties ?? {}));
  }

  /** Returns null if there is no such row, and also if the key is null or contains a null. */
  get(db: Db, key: unknown): Promise<Snapshot<Entity> | null> | null {
    return key == null ? null : (db.get(this.#entity, key as Key) as never);
  }

  /** Returns the row with these values, which a unique index must cover. */
  async one(db: Db, values: Fields): Promise<Snapshot<Entity> | null> {
    return (await this.list(db, { first: 1 }, values)).nodes[0] ?? null;
  }

  /** Returns a page of rows. For a relation, `values` holds the parent's values that the rows must match. */
  list(db: Db, args: ListArguments, values: Fields = {}): Promise<Page<Snapshot<Entity>>> {
    const { first, after, where: filter, orderBy, direction } = args;
    const { shown, maxFirst } = this.#options;
    const where: Fields = {};
    // No row refers to a null, so a null matches nothing.
    for (const field in values) where[this.#propertyOf(field)] = values[field] ?? { $in: [] };
    const conditions = filter && conditionsOf(filter, this.#propertyOf, this.#never());
    if (conditions?.length) where.$and = conditions;
    const by = (orderBy ?? shown) && [...(orderBy ?? []), ...(shown ?? [])].map(this.#propertyOf);
    const request = { where, by, direction, first, after, maxFirst, byPosition: shown !== undefined };
    return db.page(this.#entity, request as never).catch((error: unknown) => {
      // No row refers to a value that its column can't hold, such as a bigint in an integer column, so that matches
      // nothing too.
      const refused = error instanceof BreakwaterError ? error.extensions.field : undefined;
      const field = Object.keys(values).find(
        (each) => values[each] != null && this.#propertyOf(each) === refused,
      );
      return field === undefined ? this.#rethrow(error) : this.list(db, args, { ...values, [field]: null });
    }) as never;
  }

  /**
   * Creates a row. Returns null if it was stored, but the policies don't let the caller read what the database filled
   * in.
   */
  async create(db: Db, input: object): Promise<Snapshot<Entity> | null> {
    const data = Object.fromEntries(
      Object.entries(input).map(([field, value]) => [this.#propertyOf(field), value]),
    );
    const work = (tx: Transaction): Fields => {
      const row = tx.create(this.#entity, data as never);
      // MikroORM would give the column its default instead.
      for (const name in data)
        if (data[name] === null && !metaOf(row).properties[name]!.nullable)
          throw badInput(name, 'must not be null');
      return row;
    };
    const row = await db.unitOfWork(work).catch(this.#rethrow);
    // A relation that doesn't persist its own column is never filled in, so it is left out of this check.
    const isUnknown = snapshotProperties(metaOf(row)).some(
      ({ name, persist, fieldNames }) =>
        persist !== false && fieldNames.length === 1 && row[name] === undefined,
    );
    return isUnknown ? null : (snapshotOf(row) as Snapshot<Entity>);
  }

  /** Throws CONFLICT unless the row still has each value in `seen`. */
  update(db: Db, key: unknown, changes: object, seen?: object | null): Promise<Snapshot<Entity>> {
    const work = async (tx: Transaction): Promise<Fields> => {
      const row = this.#asSeen(await tx.lock(this.#entity, key as Key), seen);
      for (const [field, value] of Object.entries(changes)) {
        const prop = metaOf(row).properties[this.#propertyOf(field)]!;
        row[prop.name] =
          isToOne(prop) && value !== null
            ? tx.em.getReference(prop.targetMeta!.class, value as never)
            : value;
      }
      return row;
    };
    // The snapshot is taken after the commit, because only then does the entity have the values that the database
    // computed.
    return db.unitOfWork(work).then(snapshotOf, this.#rethrow) as never;
  }

  /** Deletes the row, and returns it as it was. */
  delete(db: Db, key: unknown, seen?: object | null): Promise<Snapshot<Entity>> {
    return db
      .unitOfWork(async (tx) => {
        // The row is not locked, as that needs the right to update, which the caller may lack. The commit still checks
        // that it is unchanged.
        const row = this.#asSeen(await tx.get(this.#entity, key as Key), seen);
        const last = snapshotOf(row);
        tx.remove(row);
        return last as Snapshot<Entity>;
      })
      .catch(this.#rethrow);
  }

  #asSeen(row: Fields | null, seen: object | null | undefined): Fields {
    const { className } = this.#entity.meta;
    if (!row) throw notFound(className);
    if (!seen) return row;
    const changed = Object.entries(seen).filter(([field, value]) => {
      const prop = metaOf(row).properties[this.#propertyOf(field)]!;
      const stored = row[prop.name];
      const isSame = prop.customType instanceof DecimalType ? isSameDecimal : isSameValue;
      return !isSame(value, isToOne(prop) && stored ? keyValuesOf(stored)[0] : stored);
    });
    if (changed.length === 0) return row;
    const fields = changed.map(([field]) => field);
    throw new BreakwaterError(
      'CONFLICT',
      `This ${className} has changed since it was read: ${fields.join(', ')}.`,
      { details: { fields } },
    );
  }

  readonly #propertyOf = (field: string): string => this.#properties.get(field) ?? field;

  #never(): Fields {
    return { [Object.keys(this.#entity.meta.properties)[0]!]: { $in: [] } };
  }

  /** Rethrows an error with the field's name in the API, instead of the entity's property name. */
  readonly #rethrow = (error: unknown): never => {
    if (!(error instanceof BreakwaterError)) throw error;
    const [field, name] =
      [...this.#properties].find(([, property]) => property === error.extensions.field) ?? [];
    if (field === undefined) throw error;
    throw new BreakwaterError(error.code, error.message.replace(name!, field), {
      cause: error.cause,
      details: { field },
    });
  };
}

export function tableApi<Entity extends object>(
  entity: EntityName<Entity>,
  options: TableApiOptions<NoInfer<Entity>> = {},
): TableApi<Entity> {
  return new TableApi(entity, options);
}
