import type { EntityManager } from '@mikro-orm/postgresql';
import { LRUCache } from 'lru-cache';
import type { Clock } from '../../core/clock.ts';
import { StartupError } from '../../core/startup-error.ts';
import { asBusy, type CatalogChanged, DatabaseBusy } from '../connections/failures.ts';
import type { Pool } from '../connections/pool.ts';
import { NO_SETTINGS, surveyRowSecurity } from './row-security.ts';
import { inspectTables, type Send, storedEntities, Survey, tryLockingViews } from './survey.ts';
import { tableName } from './table.ts';
import { DEFAULT_LENS, type KnownLens } from './lens.ts';

export interface CatalogOptions {
  readonly clock: Clock;
  readonly em: EntityManager;
  /** The entity manager is the user's own. */
  readonly borrowed: boolean;
  readonly embedded: boolean;
}

// A change that matters to a write is noticed at once. This is for the others, such as a trigger that was dropped.
const SURVEY_LIFETIME_MS = 60_000;
const PROVISIONAL_LIFETIME_MS = 5_000;
const MOST_LOOKS = 5;

/** What we know of the database's tables. */
export class Catalog {
  readonly #options: CatalogOptions;
  readonly #surveys = new LRUCache<string, Survey>({ max: 1000 });
  readonly #underWay = new Map<string, Promise<Survey>>();
  #usual: Survey | undefined;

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

  survey(lens: KnownLens, pool: Pool): Survey | Promise<Survey> {
    return this.known(lens) ?? this.#renew(lens, pool);
  }

  known({ surveyId }: KnownLens): Survey | undefined {
    return surveyId === '' ? this.#usual : this.#surveys.get(surveyId);
  }

  /** The next call looks again, and waits for that. Throws if this would be one look too many for one call. */
  discard(lens: KnownLens, survey: Survey, changed: CatalogChanged, nextLook: number): void {
    if (nextLook > MOST_LOOKS) throw changed.cause ?? new DatabaseBusy('conflicts', changed);
    if (this.#usual === survey) this.#usual = undefined;
    if (this.#surveys.peek(lens.surveyId) === survey) this.#surveys.delete(lens.surveyId);
  }

  /** Nobody waits for it. */
  renewIfOld(lens: KnownLens, survey: Survey, pool: Pool): void {
    const lifetimeMs = survey.isProvisional ? PROVISIONAL_LIFETIME_MS : SURVEY_LIFETIME_MS;
    if (this.#options.clock.now() - survey.madeAt < lifetimeMs) return;
    if (this.known(lens) === survey) this.#renew(lens, pool).catch(() => {});
  }

  /** For entities of another schema, found by a transaction that is under way. */
  async surveySchema(survey: Survey, schema: string, send: Send): Promise<Survey> {
    const { em } = this.#options;
    const tables = await inspectTables(em, send, storedEntities(em), schema);
    return new Survey(this.#options, tables, survey.security, survey.madeAt);
  }

  #renew(lens: KnownLens, pool: Pool): Promise<Survey> {
    const id = lens.surveyId;
    let survey = this.#underWay.get(id);
    if (!survey) {
      survey = this.#look(lens, pool).finally(() => this.#underWay.delete(id));
      survey.catch(() => {});
      this.#underWay.set(id, survey);
    }
    return survey;
  }

  async #look(lens: KnownLens, pool: Pool): Promise<Survey> {
    const { em, clock, embedded } = this.#options;
    const send: Send = (pipeline) =>
      pool.readAll(pipeline).catch((error: unknown) => Promise.reject(asBusy(error) ?? error));
    const security = lens.settings ? await surveyRowSecurity(send, lens, embedded) : NO_SETTINGS;
    const sendThroughLens: Send = (pipeline) => send([...security.enter, ...pipeline]);
    const tables = await inspectTables(em, sendThroughLens, storedEntities(em), lens.schema);
    await tryLockingViews(sendThroughLens, tables);

    const survey = new Survey(this.#options, tables, security, clock.now());
    if (lens.surveyId === '') this.#usual = survey;
    else this.#surveys.set(lens.surveyId, survey);
    return survey;
  }
}
