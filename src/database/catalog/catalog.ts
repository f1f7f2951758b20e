import type { EntityManager } from '@mikro-orm/postgresql';
import { LRUCache } from 'lru-cache';
import type { Clock } from '../../core/clock.ts';
import { StartupError } from '../../core/startup-error.ts';
import { asBusy, type CatalogChanged, DatabaseBusy } from '../connections/failures.ts';
import type { Pool } from '../connections/pool/pool.ts';
import type { Send } from '../send.ts';
import { CatalogSnapshot } from './catalog-snapshot.ts';
import { inspectTables, storedEntities, tryLockingViews } from './inspect-tables.ts';
import { DEFAULT_LENS, type KnownLens } from './lens.ts';
import { inspectRowSecurity, NO_SETTINGS } from './row-security.ts';
import { tableName } from './table.ts';

export interface CatalogOptions {
  readonly clock: Clock;
  readonly em: EntityManager;
  /** The entity manager is the user's own. */
  readonly borrowed: boolean;
  readonly embedded: boolean;
}

// A change that matters to a write is noticed at once. This is for the others, such as a trigger that was dropped.
const SNAPSHOT_LIFETIME_MS = 60_000;
const PROVISIONAL_LIFETIME_MS = 5_000;
const MAX_CATALOG_READS = 5;

/** What we know of the database's tables. */
export class Catalog {
  readonly #options: CatalogOptions;
  readonly #snapshots = new LRUCache<string, CatalogSnapshot>({ max: 1000 });
  readonly #underWay = new Map<string, Promise<CatalogSnapshot>>();
  #usual: CatalogSnapshot | undefined;

  constructor(options: CatalogOptions) {
    this.#options = options;
  }

  /** Reports every table and column that an entity maps and the database lacks. */
  async open(pool: Pool): Promise<void> {
    const { em } = this.#options;
    const { tables } = await this.#renew(DEFAULT_LENS, pool);
    const problems = storedEntities(em)
      .filter(({ schema }) => schema !== '*')
      .flatMap((meta) => {
        const table = tables.find((each) => each.meta === meta);
        return table?.missingParts ?? [`${meta.className}: there is no table ${tableName(em, meta)}`];
      });
    if (problems.length === 0) return;
    throw new StartupError(
      'The database lacks what these entities map. `breakwater migration create` adds it:',
      problems,
    );
  }

  snapshotFor(lens: KnownLens, pool: Pool): CatalogSnapshot | Promise<CatalogSnapshot> {
    return this.known(lens) ?? this.#renew(lens, pool);
  }

  known({ catalogId }: KnownLens): CatalogSnapshot | undefined {
    return catalogId === '' ? this.#usual : this.#snapshots.get(catalogId);
  }

  /** The next call looks again, and waits for that. Throws if this would be one look too many for one call. */
  discard(
    lens: KnownLens,
    catalogSnapshot: CatalogSnapshot,
    changed: CatalogChanged,
    nextRead: number,
  ): void {
    if (nextRead > MAX_CATALOG_READS) throw changed.cause ?? new DatabaseBusy('conflicts', changed);
    if (this.#usual === catalogSnapshot) this.#usual = undefined;
    if (this.#snapshots.peek(lens.catalogId) === catalogSnapshot) this.#snapshots.delete(lens.catalogId);
  }

  /** Nobody waits for it. */
  renewIfOld(lens: KnownLens, catalogSnapshot: CatalogSnapshot, pool: Pool): void {
    const lifetimeMs = catalogSnapshot.isProvisional ? PROVISIONAL_LIFETIME_MS : SNAPSHOT_LIFETIME_MS;
    if (this.#options.clock.now() - catalogSnapshot.madeAt < lifetimeMs) return;
    if (this.known(lens) === catalogSnapshot) this.#renew(lens, pool).catch(() => {});
  }

  /** For entities of another schema, found by a transaction that is under way. */
  async snapshotOfSchema(
    catalogSnapshot: CatalogSnapshot,
    schema: string,
    send: Send,
  ): Promise<CatalogSnapshot> {
    const { em } = this.#options;
    const tables = await inspectTables(em, send, storedEntities(em), schema);
    return new CatalogSnapshot(this.#options, tables, catalogSnapshot.security, catalogSnapshot.madeAt);
  }

  #renew(lens: KnownLens, pool: Pool): Promise<CatalogSnapshot> {
    const id = lens.catalogId;
    let catalogSnapshot = this.#underWay.get(id);
    if (!catalogSnapshot) {
      catalogSnapshot = this.#look(lens, pool).finally(() => this.#underWay.delete(id));
      catalogSnapshot.catch(() => {});
      this.#underWay.set(id, catalogSnapshot);
    }
    return catalogSnapshot;
  }

  async #look(lens: KnownLens, pool: Pool): Promise<CatalogSnapshot> {
    const { em, clock, embedded } = this.#options;
    const send: Send = (pipeline) =>
      pool.readAll(pipeline).catch((error: unknown) => Promise.reject(asBusy(error) ?? error));
    const security = lens.settings ? await inspectRowSecurity(send, lens, embedded) : NO_SETTINGS;
    const sendThroughLens: Send = (pipeline) => send([...security.enter, ...pipeline]);
    const tables = await inspectTables(em, sendThroughLens, storedEntities(em), lens.schema);
    await tryLockingViews(sendThroughLens, tables);

    const catalogSnapshot = new CatalogSnapshot(this.#options, tables, security, clock.now());
    if (lens.catalogId === '') this.#usual = catalogSnapshot;
    else this.#snapshots.set(lens.catalogId, catalogSnapshot);
    return catalogSnapshot;
  }
}
