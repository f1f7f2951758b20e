import type { CatalogSnapshot, Selection } from '../../catalog/catalog-snapshot.ts';
import type { KnownLens } from '../../catalog/lens.ts';
import type { StoredRow } from '../../connections/result.ts';
import { type ChangeSet, kindOf } from '../../orm/change-sets.ts';
import { isStored, markWritten, metaOf, schemaOf } from '../../orm/entities.ts';
import { relationToOthers } from '../apply-change.ts';
import { LockRequest } from '../locks/lock-request.ts';
import type { Workspace } from '../workspace.ts';
import { type BufferedWrite, deleteOf, insertOf, NO_WRITE, updateOf } from './buffered-write.ts';
import { checkedInsert, type InsertCheck } from './insert-check.ts';
import { mayAffectSelection } from './locked-rows.ts';
import type { WriteShape } from './write-shape.ts';

const ORDER = { insert: 0, update: 1, delete: 2 };

/** Holds an attempt's writes while none of them has been sent. */
export class WriteBuffer {
  /** The writes that the unit has already been told were made, such as nested `db.update` calls, in order. */
  readonly acknowledged: BufferedWrite[] = [];
  /** The change sets that `finish` turned into writes. */
  last: readonly ChangeSet[] = [];
  hasPrediction = false;
  readonly #catalogSnapshot: CatalogSnapshot;
  readonly #lens: KnownLens;
  readonly #workspace: Workspace;
  #shapesByRow: Map<string | undefined, Set<WriteShape>> | undefined;
  #shapes: Set<WriteShape> | undefined;

  constructor(catalogSnapshot: CatalogSnapshot, lens: KnownLens, workspace: Workspace) {
    this.#catalogSnapshot = catalogSnapshot;
    this.#lens = lens;
    this.#workspace = workspace;
  }

  /**
   * Gives all of the unit's writes, or undefined if one of them can't be buffered. If `only` is given, no other entity
   * has changed.
   */
  finish(only: object | undefined): BufferedWrite[] | undefined {
    const { manager } = this.#workspace;
    const changeSets = manager.changeSets(only);
    if (!changeSets) return undefined;
    this.last = changeSets;
    const writes: BufferedWrite[] = [];
    for (const changeSet of changeSets) {
      const write = this.#writeOf(changeSet);
      if (!write) return undefined;
      if (write !== NO_WRITE) writes.push(write);
    }
    if (writes.some(({ shape }) => shape.kind !== 'update'))
      writes.sort((a, b) => ORDER[a.shape.kind] - ORDER[b.shape.kind]);
    return this.acknowledged.length > 0 ? [...this.acknowledged, ...writes] : writes;
  }

  /** True if a new entity has received generated values from a batch. */
  get hasInserted(): boolean {
    return this.last.some((changeSet) => kindOf(changeSet) === 'insert' && isStored(changeSet.entity));
  }

  /**
   * Buffers the entities' changes in this order, and marks them as written. Gives false if a flush must write the rest.
   */
  bufferUpdates(entities: readonly object[]): boolean {
    // Only a flush knows how to order updates that move a unique value from one row to another.
    if (entities.filter((entity) => metaOf(entity).uniqueProps.length > 0).length > 1) return false;
    return entities.every((entity) => !relationToOthers(entity) && this.#bufferUpdate(entity));
  }

  bufferInsert(insertCheck: InsertCheck, row: StoredRow): object | undefined {
    const write = checkedInsert(insertCheck, row);
    const request = new LockRequest(insertCheck.selection, write.key!, 'none');
    // The check could not see the unit's earlier buffered inserts, and one of them has this key.
    if (this.#workspace.named(request.name)?.entity) return undefined;
    const tracked = this.#workspace.load(request, row);
    tracked.inserted = true;
    if (write.isPredicted) this.hasPrediction = true;
    this.#acknowledge(write);
    return tracked.entity;
  }

  /** Tells whether a read might give another answer if the database had the buffered writes. */
  mayChangeAnswer({ selection, name }: LockRequest): boolean {
    if (this.#shapesByRow?.has(name) && !this.#workspace.named(name)) return true;
    const shapes = selection.rows.dependsOnOtherRows ? this.#shapes : this.#shapesByRow?.get(name);
    return shapes !== undefined && [...shapes].some((shape) => mayAffectSelection(shape, selection));
  }

  movesKeysOf({ table }: Selection): boolean {
    return [...(this.#shapes ?? [])].some(
      (shape) => shape.table.facts.oid === table.facts.oid && shape.useOfKeysIn(table) === 'change',
    );
  }

  /** Gives false if only the database can tell what the updated row would be. */
  #bufferUpdate(entity: object): boolean {
    const { manager } = this.#workspace;
    const changeSet = manager.changeSets(entity)?.[0];
    const write = changeSet ? this.#writeOf(changeSet) : NO_WRITE;
    if (write === NO_WRITE) return true;
    if (!write?.after) {
      manager.discardChangeSets();
      return false;
    }
    this.#workspace.of(entity)!.latest = write.after;
    markWritten(manager.root, entity);
    this.#acknowledge(write);
    return true;
  }

  #acknowledge(write: BufferedWrite): void {
    this.acknowledged.push(write);
    (this.#shapes ??= new Set()).add(write.shape);
    const byRow = (this.#shapesByRow ??= new Map());
    byRow.set(write.name, (byRow.get(write.name) ?? new Set()).add(write.shape));
  }

  #writeOf(changeSet: ChangeSet): BufferedWrite | typeof NO_WRITE | undefined {
    const { manager } = this.#workspace;
    const { entity, meta } = changeSet;
    const kind = kindOf(changeSet);
    const tracked = this.#workspace.of(entity);
    if (kind !== 'insert' && !tracked) return undefined;
    const selection = this.#catalogSnapshot.selectAll(
      (tracked?.request.selection.table.meta ?? meta).class,
      this.#lens,
    );
    if (!selection.table.plain || !selection.table.isInSchema(schemaOf(entity))) return undefined;
    if (kind === 'insert') return insertOf(manager, selection, changeSet);
    return kind === 'update'
      ? updateOf(manager, selection, changeSet, tracked!)
      : deleteOf(selection, tracked!);
  }
}
