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
  /** True if the entity manager belongs to the user's own MikroORM instance. */
  readonly borrowed: boolean;
  readonly embedded: boolean;
}

// A schema change that matters to a write is noticed at once. This limit catches the others, such as a dropped trigger.
const SNAPSHOT_LIFETIME_MS = 60_000;
const PROVISIONAL_LIFETIME_MS = 5_000;
const MAX_CATALOG_READS = 5;

/** Reads PostgreSQL's catalog, and caches one snapshot of it for each role and search path. */
export class Catalog {
  readonly #options: CatalogOptions;
  readonly #snapshots = new LRUCache<string, CatalogSnapshot>({ max: 1000 });
  readonly #pending = new Map<string, Promise<CatalogSnapshot>>();
  #defaultSnapshot: CatalogSnapshot | undefined;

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
      'The database lacks what these entities map. Add it with a migration, which in a project `breakwater migration create` writes:',
      problems,
    );
  }

  /** Makes a catalog on the same clock, which starts with this one's default snapshot. */
  copy(): Catalog {
    const copy = new Catalog(this.#options);
    copy.#defaultSnapshot = this.#defaultSnapshot;
    return copy;
  }

  snapshotFor(lens: KnownLens, pool: Pool): CatalogSnapshot | Promise<CatalogSnapshot> {
    return this.known(lens) ?? this.#renew(lens, pool);
  }

  known({ catalogId }: KnownLens): CatalogSnapshot | undefined {
    return catalogId === '' ? this.#defaultSnapshot : this.#snapshots.get(catalogId);
  }

  /** Drops an outdated snapshot, so that the next call waits for a new one. Throws if one call has needed too many. */
  discard(
    lens: KnownLens,
    catalogSnapshot: CatalogSnapshot,
    changed: CatalogChanged,
    nextRead: number,
  ): void {
    if (nextRead > MAX_CATALOG_READS) throw changed.cause ?? new DatabaseBusy('conflicts', changed);
    if (this.#defaultSnapshot === catalogSnapshot) this.#defaultSnapshot = undefined;
    if (this.#snapshots.peek(lens.catalogId) === catalogSnapshot) this.#snapshots.delete(lens.catalogId);
  }

  /** Starts reading a new snapshot in the background if this one is old. */
  renewIfOld(lens: KnownLens, catalogSnapshot: CatalogSnapshot, pool: Pool): void {
    const lifetimeMs = catalogSnapshot.isProvisional ? PROVISIONAL_LIFETIME_MS : SNAPSHOT_LIFETIME_MS;
    if (this.#options.clock.now() - catalogSnapshot.madeAt < lifetimeMs) return;
    if (this.known(lens) === catalogSnapshot) this.#renew(lens, pool).catch(() => {});
  }

  /** Reads the entities' tables in another schema, inside the transaction that has met an entity of that schema. */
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
    let catalogSnapshot = this.#pending.get(id);
    if (!catalogSnapshot) {
      catalogSnapshot = this.#readSnapshot(lens, pool).finally(() => this.#pending.delete(id));
      catalogSnapshot.catch(() => {});
      this.#pending.set(id, catalogSnapshot);
    }
    return catalogSnapshot;
  }

  async #readSnapshot(lens: KnownLens, pool: Pool): Promise<CatalogSnapshot> {
    const { em, clock, embedded } = this.#options;
    const send: Send = (pipeline) =>
      pool.readAll(pipeline).catch((error: unknown) => Promise.reject(asBusy(error) ?? error));
    const security = lens.settings ? await inspectRowSecurity(send, lens, embedded) : NO_SETTINGS;
    const sendThroughLens: Send = (pipeline) => send([...security.enter, ...pipeline]);
    const tables = await inspectTables(em, sendThroughLens, storedEntities(em), lens.schema);
    await tryLockingViews(sendThroughLens, tables);

    const catalogSnapshot = new CatalogSnapshot(this.#options, tables, security, clock.now());
    if (lens.catalogId === '') this.#defaultSnapshot = catalogSnapshot;
    else this.#snapshots.set(lens.catalogId, catalogSnapshot);
    return catalogSnapshot;
  }
}
