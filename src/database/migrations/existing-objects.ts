import type { EntityManager } from '@mikro-orm/postgresql';
import { NOT_NULL_HAS_GAPS } from '../catalog/table-facts.ts';
import { STANDARD_SPELLING } from './standard-spelling.ts';

/** Whatever holds a name in a schema: a relation or a type. */
export interface ExistingObject {
  readonly schema: string;
  readonly name: string;
  /** The kind of object with its article, such as "a view". */
  readonly kind: string;
  /** True if the search path resolves the unqualified name to this object. */
  readonly visible: boolean;
  readonly columns: readonly string[];
  /** The domain's name for each column whose type is a domain. */
  readonly domains: Readonly<Record<string, string>>;
  /** Each column's default or generated value, in the spelling that an import gives it. */
  readonly expressions: Readonly<Record<string, string>>;
  /** The columns that are NOT NULL, and may hold a null all the same. */
  readonly partlyNotNull: readonly string[];
  /** The column lists that a foreign key may refer to. */
  readonly uniqueKeys: readonly (readonly string[])[];
  /** The columns that every unique index must contain. Null stands for an expression. */
  readonly partitionKey: readonly (string | null)[];
}

export const TABLE = 'a table';
export const VIEW = 'a view';
export const MATERIALIZED_VIEW = 'a materialized view';
export const ENUM = 'an enum';

const columnNames = (numbers: string): string =>
  `array(select (select attname from pg_attribute where attrelid = c.oid and attnum = number) from unnest(${numbers}) as number)`;

const SCHEMAS =
  'select oid, nspname from pg_namespace where nspname in (?) or nspname = any (current_schemas(false))';

// This reads pg_catalog, because information_schema hides materialized views and objects that the role has no right to.
const OBJECTS = `
  with searched as (${SCHEMAS})
  select nspname as schema, relname as name, pg_table_is_visible(c.oid) as visible,
    case
      when relkind in ('i', 'I') then 'an index'
      when relispartition then 'a partition'
      when relkind = 'f' then 'a foreign table'
      when exists (select from pg_inherits where inhrelid = c.oid) then 'a table that inherits from another'
      when relkind in ('r', 'p') then '${TABLE}'
      when relkind = 'v' then '${VIEW}'
      when relkind = 'm' then '${MATERIALIZED_VIEW}'
      when relkind = 'S' then 'a sequence'
      else 'a type'
    end as kind,
    to_jsonb(array(select attname from pg_attribute where attrelid = c.oid and attnum > 0 and not attisdropped)) as columns,
    (select coalesce(jsonb_object_agg(attname, typname), '{}') from pg_attribute join pg_type t on t.oid = atttypid
      where attrelid = c.oid and typtype = 'd') as domains,
    (select coalesce(jsonb_agg(${columnNames('(indkey::int2[])[0:indnkeyatts - 1]')}), '[]') from pg_index
      where indrelid = c.oid and indisunique and indimmediate and indisvalid and indpred is null) as "uniqueKeys",
    coalesce((select to_jsonb(${columnNames('partattrs::int2[]')}) from pg_partitioned_table where partrelid = c.oid), '[]')
      as "partitionKey",
    c.oid::text as id,
    to_jsonb(array(select attname from pg_attribute where attrelid = c.oid and ${NOT_NULL_HAS_GAPS})) as "partlyNotNull"
  from pg_class c join searched on searched.oid = relnamespace
  union all
  select nspname, typname, pg_type_is_visible(t.oid),
    case typtype when 'e' then '${ENUM}' when 'd' then 'a domain' else 'a type' end, '[]', '{}', '[]', '[]', null, '[]'
  from pg_type t join searched on searched.oid = typnamespace
  where typrelid = 0 and typelem = 0`;

// The settings are in FROM, so that they are made before any expression is printed.
const EXPRESSIONS = `
  select adrelid::text as id, jsonb_object_agg(attname, pg_get_expr(adbin, adrelid)) as expressions
  from (${STANDARD_SPELLING}) as settings, pg_attrdef join pg_attribute on attrelid = adrelid and attnum = adnum
  where adrelid::text in (select json_array_elements_text(?)) group by adrelid`;

type Identified<Part> = Part & { readonly id: string };

/** What the catalog has in the entities' schemas, and in those of the search path. */
export class ExistingObjects {
  readonly schemas: readonly string[];
  readonly #byName: ReadonlyMap<string, readonly ExistingObject[]>;

  private constructor(schemas: readonly string[], objects: readonly ExistingObject[]) {
    this.schemas = schemas;
    this.#byName = Map.groupBy(objects, ({ name }) => name);
  }

  static async read(em: EntityManager, wantedSchemas: readonly string[]): Promise<ExistingObjects> {
    const parameters = [['public', ...wantedSchemas]];
    const schemas = await em.execute<{ nspname: string }[]>(SCHEMAS, parameters);
    const objects = await em.execute<Identified<Omit<ExistingObject, 'expressions'>>[]>(OBJECTS, parameters);
    const tables = await em.execute<Identified<Pick<ExistingObject, 'expressions'>>[]>(EXPRESSIONS, [
      JSON.stringify(objects.map(({ id }) => id)),
    ]);
    const expressions = new Map(tables.map((table) => [table.id, table.expressions]));
    return new ExistingObjects(
      schemas.map(({ nspname }) => nspname),
      objects.map((object) => ({ ...object, expressions: expressions.get(object.id) ?? {} })),
    );
  }

  /** MikroORM leaves names in `public` unqualified, so the search path decides what they lead to. */
  find({ schema = 'public', name }: { schema?: string; name: string }): ExistingObject | undefined {
    const namesakes = this.#byName.get(name) ?? [];
    const visible = schema === 'public' ? namesakes.find((object) => object.visible) : undefined;
    return visible ?? namesakes.find((object) => object.schema === schema);
  }
}
