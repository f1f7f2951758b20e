import { type EntityMetadata, type EntityName, Utils } from '@mikro-orm/core';
import type { EntityManager, TransactionOptions } from '@mikro-orm/postgresql';
import { type CompiledQuery, Kysely, type KyselyPlugin, type QueryResult } from 'kysely';
import { notFound } from '../../core/breakwater-error.ts';
import type { Runner } from '../connections/driver.ts';
import { executeOn, kyselyDialect, refuseStream } from '../connections/kysely-dialect.ts';
import { detachedEntityError, isDetached, protectDetached } from './detached-entities.ts';
import { type Access, type FilterSwitches, overrideSwitches } from './filters.ts';
import { recordTimesExactly } from './exact-values.ts';
import { keepKeysApart } from './identity.ts';
import {
  type CallOptions,
  imposeOnBuilder,
  imposeOnUpsert,
  imposeParents,
  type UpsertOptions,
} from './impose-filters.ts';

/**
 * Decides where an entity manager's SQL goes, and under which lens. Forks inherit it, so none can escape the
 * transaction.
 */
export interface ManagerBinding extends Runner {
  readonly lens: { readonly filters?: FilterSwitches; readonly settings?: unknown };
  /** Wraps each flush. It must call `write`, or throw. */
  flush(em: EntityManager, write: () => Promise<void>): Promise<void>;
  /** Starts a nested transaction, for `em.begin()` and `em.transactional()`. */
  begin(em: EntityManager, options?: TransactionOptions): Promise<NestedTransaction>;
  forked?(em: EntityManager): void;
  /** Wraps each call that writes rows without a flush, if the lens has filters. It must call `run`, or throw. */
  writeNatively?<T>(write: NativeWrite<T>): Promise<T>;
}

/** A call such as `em.insert` or `em.nativeUpdate`. */
export interface NativeWrite<T> {
  readonly meta: EntityMetadata;
  /** What the call was given for each row, as far as that is known. */
  readonly data: readonly unknown[];
  readonly isUpdate: boolean;
  readonly run: () => Promise<T>;
}

export interface NestedTransaction {
  commit(): Promise<void>;
  rollBack(): Promise<void>;
}

/**
 * Stands in for the Kysely transaction that MikroORM sends its SQL to, because building a Kysely for each unit of work
 * is costly.
 */
export class SqlContext {
  readonly #runner: Runner;

  constructor(runner: Runner) {
    this.#runner = runner;
  }

  get kysely(): Kysely<unknown> {
    const lease = { run: this.#runner.run.bind(this.#runner) };
    return new Kysely({ dialect: kyselyDialect(() => lease) });
  }

  executeQuery<R>(query: CompiledQuery): Promise<QueryResult<R>> {
    return executeOn(this.#runner, query);
  }

  withPlugin(plugin: KyselyPlugin): Kysely<unknown> {
    return this.kysely.withPlugin(plugin);
  }

  getExecutor(): never {
    return refuseStream();
  }
}

type Method = (...args: never[]) => unknown;

/** The methods that are overridden, without the generics that only their callers need. */
interface Overridden {
  fork(options?: object): EntityManager;
  flush(): Promise<void>;
  applyFilters(entity: never, where: unknown, options: unknown, ...rest: never[]): unknown;
  processWhere(entity: never, where: unknown, options: CallOptions, access: Access): Promise<unknown>;
  assign(entity: object, ...rest: never[]): object;
  clone(...args: unknown[]): Promise<unknown>;
  insert(subject: unknown, data: unknown, options?: object): Promise<unknown>;
  insertMany(subject: unknown, data: unknown, options?: object): Promise<unknown>;
  nativeUpdate(entity: unknown, where: unknown, data: unknown, options?: object): Promise<unknown>;
  upsert(subject: unknown, data: unknown, options?: UpsertOptions): Promise<object>;
  upsertMany(subject: unknown, data: unknown, options?: UpsertOptions): Promise<object>;
  createQueryBuilder(...args: never[]): never;
  getKysely(options: never): unknown;
  getConnection(type: never): Record<string | symbol, unknown>;
  tryCache(...args: never[]): Promise<unknown>;
  storeCache(...args: never[]): Promise<void>;
}

function boundPrototype(Base: new () => Overridden): object {
  const manager = (bound: Bound): EntityManager => bound as unknown as EntityManager;

  /** `subject` is an entity's type, or else one or more entities. */
  function writeNatively<T>(
    bound: Bound,
    subject: unknown,
    data: unknown,
    run: () => Promise<T>,
    isUpdate = false,
  ): Promise<T> {
    const { binding } = bound;
    const [first] = [subject].flat();
    if (!binding.lens.filters || !binding.writeNatively || !first) return run();
    const meta = manager(bound)
      .getMetadata()
      .get((Utils.isEntity(first) ? (first as object).constructor : first) as EntityName);
    return binding.writeNatively({ meta, data: [data ?? []].flat(), isUpdate, run });
  }

  class Bound extends Base {
    declare binding: ManagerBinding;
    declare nested: NestedTransaction[] | undefined;

    override fork(options: object = {}): EntityManager {
      const fork = attach(super.fork({ ...options, useContext: false }), this.binding);
      this.binding.forked?.(fork);
      return fork;
    }

    override flush(): Promise<void> {
      return this.binding.flush(manager(this), () => super.flush());
    }

    async begin(options?: TransactionOptions): Promise<void> {
      (this.nested ??= []).push(await this.binding.begin(manager(this), options));
    }

    async commit(): Promise<void> {
      await this.flush();
      await this.nested?.pop()?.commit();
    }

    async rollback(): Promise<void> {
      await this.nested?.pop()?.rollBack();
    }

    async transactional<T>(
      work: (em: EntityManager) => Promise<T> | T,
      options?: TransactionOptions,
    ): Promise<T> {
      const nested = await this.binding.begin(manager(this), options);
      try {
        const result = await work(manager(this));
        await this.flush();
        await nested.commit();
        return result;
      } catch (error) {
        await nested.rollBack();
        throw error;
      }
    }

    override applyFilters(entity: never, where: unknown, options: unknown, ...rest: never[]): unknown {
      const { filters } = this.binding.lens;
      const em = manager(this);
      const switches = filters ? overrideSwitches(em, em.getMetadata(entity), filters, options) : options;
      return super.applyFilters(entity, where, switches, ...rest);
    }

    override processWhere(
      entity: never,
      where: unknown,
      options: CallOptions,
      access: Access,
    ): Promise<unknown> {
      const { filters } = this.binding.lens;
      const processed = super.processWhere(entity, where, options, access);
      return filters ? imposeParents(manager(this), entity, filters, options, access, processed) : processed;
    }

    override assign(entity: object, ...rest: never[]): object {
      refuseDetached(manager(this), [entity]);
      return super.assign(entity, ...rest);
    }

    override async clone(...args: unknown[]): Promise<unknown> {
      if (!this.binding.lens.filters) return super.clone(...args);
      const [entity, where, overrides, options] = Utils.isEntity(args[0])
        ? [(args[0] as object).constructor, ...args]
        : args;
      const visible = await this.processWhere(entity as never, where, options ?? {}, 'update');
      // Without a row to copy, MikroORM would return any.
      if ((await manager(this).count(entity as never, where as never)) === 0)
        throw notFound('The row to clone');
      return writeNatively(
        this,
        entity,
        overrides,
        () => super.clone(entity, visible, overrides, options),
        true,
      );
    }

    override insert(subject: unknown, data: unknown, options?: object): Promise<unknown> {
      return writeNatively(this, subject, data, () => super.insert(subject, data, options));
    }

    override insertMany(subject: unknown, data: unknown, options?: object): Promise<unknown> {
      return writeNatively(this, subject, data, () => super.insertMany(subject, data, options));
    }

    override nativeUpdate(
      entity: unknown,
      where: unknown,
      data: unknown,
      options?: object,
    ): Promise<unknown> {
      return writeNatively(this, entity, data, () => super.nativeUpdate(entity, where, data, options), true);
    }

    override async upsert(subject: unknown, data: unknown, options?: UpsertOptions): Promise<object> {
      refuseDetached(manager(this), [subject, data].flat());
      return this.upsertWith(subject, data, options, (imposed) => super.upsert(subject, data, imposed));
    }

    override async upsertMany(subject: unknown, data: unknown, options?: UpsertOptions): Promise<object> {
      refuseDetached(manager(this), [subject, data].flat());
      return this.upsertWith(subject, data, options, (imposed) => super.upsertMany(subject, data, imposed));
    }

    upsertWith(
      subject: unknown,
      data: unknown,
      options: UpsertOptions | undefined,
      upsert: (imposed: UpsertOptions | undefined) => Promise<object>,
    ): Promise<object> {
      return writeNatively(this, subject, data, () =>
        imposeOnUpsert(manager(this), this.binding.lens.filters, subject, options, upsert),
      );
    }

    override createQueryBuilder(...args: never[]): never {
      const { filters } = this.binding.lens;
      const builder = super.createQueryBuilder(...args);
      return filters
        ? (imposeOnBuilder(manager(this), builder, filters, (meta, data, run, isUpdate) =>
            writeNatively(this, meta.class, data, run, isUpdate),
          ) as never)
        : builder;
    }

    override getKysely(options: never): unknown {
      const kysely = super.getKysely(options);
      return kysely instanceof SqlContext ? kysely.kysely : kysely;
    }

    /**
     * MikroORM's connection would use any pooled connection, outside the transaction and without the tenant's settings.
     */
    override getConnection(type: never): Record<string | symbol, unknown> {
      const context = manager(this).getTransactionContext<SqlContext>()!;
      return new Proxy(super.getConnection(type), {
        get(connection, name) {
          const member = connection[name];
          if (name === 'getClient') return () => context.kysely;
          if (typeof member !== 'function') return member;
          const method = (member as Method).bind(connection) as (...args: unknown[]) => unknown;
          if (name !== 'execute') return method;
          return (sql: unknown, values: unknown, form: unknown) => method(sql, values, form, context);
        },
      });
    }

    // MikroORM's result cache is not keyed by tenant, so calls with filters or settings bypass it.
    override tryCache(...args: never[]): Promise<unknown> {
      return isShared(this.binding) ? super.tryCache(...args) : Promise.resolve(undefined);
    }

    override storeCache(...args: never[]): Promise<void> {
      return isShared(this.binding) ? super.storeCache(...args) : Promise.resolve();
    }
  }
  return Bound.prototype;
}

function refuseDetached(em: EntityManager, given: readonly unknown[]): void {
  for (const each of given)
    if (Utils.isEntity<object>(each) && isDetached(em, each)) throw detachedEntityError(each);
}

function isShared({ lens }: ManagerBinding): boolean {
  return !lens.filters && !lens.settings;
}

function attach(em: EntityManager, binding: ManagerBinding): EntityManager {
  (em as { binding?: ManagerBinding }).binding = binding;
  em.setTransactionContext(new SqlContext(binding));
  keepKeysApart(em);
  protectDetached(em);
  return recordTimesExactly(em);
}

const prototypes = new WeakMap<object, object>();
const FROM_THIS_ONE = { disableContextResolution: true };

/** Forks `source` with an empty identity map, and sends the fork's SQL to `binding`. */
export function bindManager(source: EntityManager, binding: ManagerBinding): EntityManager {
  let prototype = prototypes.get(source.constructor);
  if (!prototype)
    prototypes.set(source.constructor, (prototype = boundPrototype(source.constructor as never)));
  return attach(Object.setPrototypeOf(source.fork(FROM_THIS_ONE), prototype) as EntityManager, binding);
}

/**
 * Gives the current request's entity manager, which has its filter arguments and session, if the user's server has one.
 */
export function currentManager(em: EntityManager): EntityManager {
  return em.getContext(false);
}

/** Forks a throwaway manager, for entities that are only inspected and never written. */
export function scratchManager(source: EntityManager): EntityManager {
  return recordTimesExactly(source.fork(FROM_THIS_ONE));
}
