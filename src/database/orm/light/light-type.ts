import { ChangeSetComputer, type EntityMetadata, type EntityName, ObjectHydrator } from '@mikro-orm/core';
import type { EntityManager } from '@mikro-orm/postgresql';
import { scratchManager } from '../bound-manager.ts';
import { type Fields, isToOne } from '../entities.ts';
import { Listeners } from '../listeners.ts';

/** MikroORM's compiled code, which gives an entity the values in `data`. `factory` makes what its relations hold. */
type Hydrate = (entity: object, data: Fields, factory: object, isNew: boolean, asStored: boolean) => void;

const SIMPLE_KEYS = new Set(['string', 'number', 'bigint']);

let count = 0;
const typesByManager = new WeakMap<EntityManager, Map<EntityName, LightType | null>>();

/** An entity type whose objects can be made and compared with no entity manager of their own. */
export class LightType {
  readonly id = `${(count += 1)} `;
  readonly meta: EntityMetadata;
  /** The key's property, if the key is one property and not a relation. */
  readonly keyName: string | undefined;
  readonly schema: string | undefined;
  readonly hydrateKey: Hydrate;
  readonly hydrateLoaded: Hydrate;
  readonly hydrateNew: Hydrate;
  readonly computer: ChangeSetComputer;
  /** The functions through which MikroORM's helper reads an entity's key. */
  readonly keyReaders: readonly [get: unknown, serialize: unknown, getConverted: unknown];
  /** True if no property needs the entity manager. Otherwise only references to this type can be light. */
  readonly isSelfContained: boolean;
  readonly #listeners: Listeners;
  readonly #factory: { assignDefaultValues(entity: object, meta: EntityMetadata): void };

  /** `root` is the manager that all others are forked from. */
  static of(root: EntityManager, entity: EntityName): LightType | undefined {
    let types = typesByManager.get(root);
    if (!types) typesByManager.set(root, (types = new Map()));
    let type = types.get(entity);
    if (type === undefined) {
      const meta = root.getMetadata().find(entity);
      if (!meta || !canBeLight(root, meta)) type = null;
      else type = (entity !== meta.class && LightType.of(root, meta.class)) || new LightType(root, meta);
      if (meta) types.set(entity, type);
    }
    return type && !type.#listeners.onLoad ? type : undefined;
  }

  private constructor(root: EntityManager, meta: EntityMetadata) {
    const comparator = root.getComparator();
    this.meta = meta;
    this.keyName = meta.compositePK || isToOne(meta.getPrimaryProp()) ? undefined : meta.primaryKeys[0];
    this.schema = root.getDriver().getSchemaName(meta);
    const hydrator = root.config.getHydrator(root.getMetadata()) as ObjectHydrator;
    this.hydrateKey = hydrator.getEntityHydrator(meta, 'reference') as Hydrate;
    this.hydrateLoaded = hydrator.getEntityHydrator(meta, 'full') as Hydrate;
    this.hydrateNew = hydrator.getEntityHydrator(meta, 'full', true) as Hydrate;
    this.computer = new ChangeSetComputer(root as never, new Set());
    this.keyReaders = [
      comparator.getPkGetter(meta),
      comparator.getPkSerializer(meta),
      comparator.getPkGetterConverted(meta),
    ];
    this.isSelfContained = meta.props.every(
      (prop) =>
        ignoresManager(prop.onCreate) &&
        ignoresManager(prop.onUpdate) &&
        prop.kind !== 'embedded' &&
        !(isToOne(prop) && (prop.targetKey || prop.polymorphic || prop.persist === false)),
    );
    this.#listeners = new Listeners(root, meta);
    this.#factory = scratchManager(root).getEntityFactory() as never;
  }

  assignDefaults(entity: object): void {
    this.#factory.assignDefaultValues(entity, this.meta);
  }
}

/** A hook gets the entity manager as its second argument, which an arrow function with fewer parameters can't reach. */
function ignoresManager(hook: ((...args: never[]) => unknown) | undefined): boolean {
  return !hook || /^(\(\s*[\w$]*\s*\)|[\w$]+)\s*=>/.test(String(hook));
}

/** Gives false for any feature that needs more of MikroORM's factory or identity map than `LightEntities` imitates. */
function canBeLight({ config }: EntityManager, meta: EntityMetadata): boolean {
  return (
    !(meta.root.inheritanceType || meta.virtual || meta.embeddable || meta.abstract || meta.pivotTable) &&
    !(meta.forceConstructor || meta.targetKeys || meta.serializedPrimaryKey || meta.schema === '*') &&
    !config.get('forceUndefined') &&
    config.get('hydrator') === ObjectHydrator &&
    meta.primaryKeys.length > 0 &&
    meta.props.every(({ getter, setter, accessor }) => !getter && !setter && !accessor) &&
    meta.getPrimaryProps(true).every(({ runtimeType }) => SIMPLE_KEYS.has(runtimeType))
  );
}
