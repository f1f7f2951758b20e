import type { CatalogObject } from '../read/catalog-objects.ts';
import type { DatabaseCatalog } from '../read/read-database.ts';

/** The dependency graph of a database's objects, which decides the order in which they are created. */
export class ObjectGraph {
  readonly #objects: ReadonlyMap<string, CatalogObject>;
  readonly #comesWith: Map<string, string>;
  readonly #needs = new Map<CatalogObject, Set<CatalogObject>>();
  readonly #users = new Map<CatalogObject, Set<CatalogObject>>();
  readonly #parts: ReadonlyMap<string | null, readonly CatalogObject[]>;
  readonly #named: ReadonlyMap<string, readonly CatalogObject[]>;

  constructor(objects: readonly CatalogObject[], { dependencies, tables }: DatabaseCatalog) {
    this.#objects = new Map(objects.map((object) => [object.id, object]));
    this.#parts = Map.groupBy(objects, ({ partOf }) => partOf);
    this.#named = Map.groupBy(objects, ({ name }) => name.toLowerCase());
    this.#comesWith = new Map(
      dependencies.filter(({ comesWith }) => comesWith).map(({ id, on }) => [id, on]),
    );
    for (const { id, columns } of tables)
      for (const { expressionId } of columns)
        this.#comesWith.set(`pg_attrdef ${expressionId}`, `pg_class ${id}`);

    for (const { id, on } of dependencies) this.#link(id, on);
    for (const { id, kind, partOf } of objects) {
      if (partOf && kind !== 'table') this.#link(id, partOf);
      if (id.startsWith('owner ')) this.#link(id, id.replace('owner', 'pg_class'));
    }
  }

  /** Returns the object whose statement creates the catalog entry with this id. */
  get(id: string): CatalogObject | undefined {
    const whole = this.#comesWith.get(id);
    return this.#objects.get(id) ?? (whole === undefined ? undefined : this.get(whole));
  }

  usersOf(object: CatalogObject): Iterable<CatalogObject> {
    return this.#users.get(object) ?? [];
  }

  /** Returns the seeds with their parts and all their dependencies, in the objects' original order. */
  closure(seeds: readonly CatalogObject[]): CatalogObject[] {
    const found = new Set(seeds);
    for (const object of found) {
      // The catalog has no dependencies for a function's source or a trigger's arguments, so their words are matched by
      // name.
      const words =
        object.kind === 'function' || object.kind === 'trigger'
          ? object.sql?.toLowerCase().match(/(?<=")[^"\n]+(?=")|[\p{L}\w$]+/gu)
          : [];
      const named = (words ?? []).flatMap((word) => this.#named.get(word) ?? []);
      for (const next of [
        ...(this.#needs.get(object) ?? []),
        ...(this.#parts.get(object.id) ?? []),
        ...named,
      ])
        found.add(next);
    }
    return [...this.#objects.values()].filter((object) => found.has(object));
  }

  /** Sorts the objects topologically. An object moves ahead only if another one needs it. */
  inOrder(objects: readonly CatalogObject[]): CatalogObject[] {
    const places = new Map(objects.map((object, place) => [object, place]));
    const seen = new Set<CatalogObject>();
    const ordered: CatalogObject[] = [];
    const visit = (object: CatalogObject): void => {
      if (seen.has(object)) return;
      seen.add(object);
      for (const needed of [...(this.#needs.get(object) ?? [])].sort(
        (a, b) => places.get(a)! - places.get(b)!,
      ))
        visit(needed);
      ordered.push(object);
    };
    for (const object of objects) visit(object);
    return ordered;
  }

  #link(id: string, on: string): void {
    const user = this.get(id);
    const needed = this.get(on);
    if (!user || !needed || user === needed) return;
    this.#needs.set(user, (this.#needs.get(user) ?? new Set()).add(needed));
    this.#users.set(needed, (this.#users.get(needed) ?? new Set()).add(user));
  }
}
