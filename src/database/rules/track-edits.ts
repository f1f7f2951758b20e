import { hash } from 'node:crypto';
import { type EntityName, Utils } from '@mikro-orm/core';
import { BreakwaterError } from '../../core/breakwater-error.ts';
import type { Key } from '../mapping/row-key.ts';
import { snapshotOf } from '../mapping/snapshot.ts';
import { type Fields, keyValuesOf, metaOf } from '../orm/entities.ts';
import { addRules, type EntityDefinition } from './entity-rules.ts';

/** Stored with the row: for each field, the revision that last changed it and a digest of the value it got. */
export type FieldRevisions = Record<string, [revision: number, digest: string]>;

export interface Revised {
  revision: number;
  fieldRevisions?: FieldRevisions | null;
}

export interface EditTracker<Entity, Field extends keyof Entity> {
  /** Sets the fields that aren't undefined, or throws CONFLICT if one of them was changed after `seenRevision`. */
  apply(entity: Entity, seenRevision: number, values: { readonly [Name in Field]?: Entity[Name] }): void;
  /** Throws CONFLICT if any tracked field was changed after `seenRevision`. Call it before a delete. */
  assertUnedited(entity: Entity, seenRevision: number): void;
}

/**
 * An edit by another program, which has no revision yet. It must be given one, or every later edit would conflict too.
 */
export interface OutsideEdit {
  readonly entity: EntityName;
  readonly id: Key;
  readonly record: (entity: object) => void;
}

export class StaleEdit extends BreakwaterError {
  readonly outsideEdit: OutsideEdit | undefined;

  constructor(name: string, currentRevision: number, outsideEdit?: OutsideEdit) {
    const message = `This ${name} was changed by somebody else, and is now at revision ${currentRevision}.`;
    super('CONFLICT', message, { details: { currentRevision } });
    this.outsideEdit = outsideEdit;
  }
}

/**
 * Detects conflicting edits by people, which must not be retried as "add one" can be. Any change to `fields` makes a
 * new revision.
 */
export function trackEdits<Entity extends Revised, const Field extends keyof Entity & string>(
  definition: EntityDefinition<Entity>,
  fields: readonly Field[],
): EditTracker<Entity, Field> {
  /** Assigns `revision` to each field whose value differs from the recorded one. Gives false if no field does. */
  const record = (entity: Entity, revision: number): boolean => {
    const digests = digestsOf(entity, fields);
    const unrecorded = fields.filter((field) => entity.fieldRevisions?.[field]?.[1] !== digests[field]);
    if (unrecorded.length === 0) return false;
    const entries = unrecorded.map((field) => [field, [revision, digests[field]]]);
    entity.fieldRevisions = { ...entity.fieldRevisions, ...(Object.fromEntries(entries) as FieldRevisions) };
    entity.revision = revision;
    return true;
  };
  const recordEdit = (entity: Entity): void => void record(entity, entity.revision + 1);

  const refuseStale = (entity: Entity, seenRevision: number, among: readonly Field[]): void => {
    const meta = metaOf(entity);
    const digests = digestsOf(entity, among);
    const recorded = (field: Field): FieldRevisions[string] | undefined => entity.fieldRevisions?.[field];
    if (among.some((field) => recorded(field) && recorded(field)?.[1] !== digests[field])) {
      const id = keyValuesOf(entity) as Key;
      throw new StaleEdit(meta.className, entity.revision + 1, {
        entity: meta.class,
        id,
        record: (row) => recordEdit(row as Entity),
      });
    }
    // With no record, as in a row that another program inserted, any revision may have changed the field.
    const stale = among.some((field) => (recorded(field)?.[0] ?? entity.revision) > seenRevision);
    if (stale || seenRevision > entity.revision) throw new StaleEdit(meta.className, entity.revision);
  };

  addRules(definition, {
    stamp(values, { created, changed }) {
      const entity = values as Entity;
      if (!created && !fields.some(changed)) return undefined;
      record(entity, created ? (entity.revision ?? 1) : entity.revision + 1);
      return ['revision', 'fieldRevisions'];
    },
  });

  return {
    apply(entity, seenRevision, values) {
      const given = fields.filter((field) => values[field] !== undefined);
      refuseStale(entity, seenRevision, given);
      if (!entity.fieldRevisions) record(entity, entity.revision);
      for (const field of given) entity[field] = values[field] as Entity[Field];
      recordEdit(entity);
    },
    assertUnedited: (entity, seenRevision) => refuseStale(entity, seenRevision, fields),
  };
}

function digestsOf(entity: object, fields: readonly string[]): Record<string, string> {
  const snapshot = snapshotOf(entity);
  return Object.fromEntries(fields.map((field) => [field, digestOf(snapshot[field])]));
}

function digestOf(value: unknown): string {
  // A replacer makes JSON.stringify much slower, and a text needs none.
  const json = typeof value === 'string' ? JSON.stringify(value) : JSON.stringify(value ?? null, canonical);
  return hash('sha256', json, 'base64url').slice(0, 16);
}

/** Sorts an object's keys for the digest, because jsonb returns them in an order of its own. */
function canonical(_name: string, value: unknown): unknown {
  if (typeof value === 'bigint') return String(value);
  if (!Utils.isPlainObject(value)) return value;
  return Object.fromEntries(Object.entries(value as Fields).sort(([a], [b]) => (a < b ? -1 : 1)));
}
