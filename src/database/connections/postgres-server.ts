import pg from 'pg';
import type { PoolName } from '../../core/events/database-events.ts';
import type { Runtime } from '../../core/runtime.ts';
import { allWaiters } from '../../resilience/limiter.ts';
import type { Timeouts } from '../timeouts.ts';
import { LivenessProbe } from './liveness-probe.ts';
import type { PasswordFunction } from './target/password.ts';
import { readPostgresTarget } from './target/postgres-target.ts';
import { poolConfig } from './target/pool-config.ts';
import { Pool } from './pool/pool.ts';
import { PostgresDriver } from './protocol/postgres-driver.ts';
import type { TargetSettings } from './target/postgres-target.ts';
import type { Server } from './server.ts';

export interface PostgresOptions extends TargetSettings {
  readonly password?: PasswordFunction | undefined;
  readonly poolSize: number;
  readonly backgroundPoolSize: number;
}

// One connection holds the advisory lock while the other migrates.
const MIGRATION_CONNECTIONS = 2;
const MIN_SILENCE_MS = 2_500;

export function openPostgresServer(runtime: Runtime, options: PostgresOptions, timeouts: Timeouts): Server {
  const config = poolConfig(options, options.password, timeouts.poolWait);
  const waiters = allWaiters(runtime).child();
  const probes = new Set<pg.Client>();
  const liveness = new LivenessProbe(
    runtime.clock,
    Math.max(MIN_SILENCE_MS, timeouts.poolWait / 2),
    async () => {
      const client = new config.Client().on('error', () => {});
      probes.add(client);
      const stopTimer = runtime.clock.after(config.connectionTimeoutMillis, () =>
        client.connection.stream.destroy(),
      );
      try {
        // The probe sends no query, because a pooler whose connections all run slow statements would keep it waiting.
        await client.connect();
      } finally {
        stopTimer();
        probes.delete(client);
        void client.end();
      }
    },
  );
  const openPool = (name: PoolName, size: number, hasNoLockTimeout = false): Pool => {
    const pool = new pg.Pool({ ...config, max: size, idleTimeoutMillis: hasNoLockTimeout ? 1000 : 60_000 });
    const watched = hasNoLockTimeout
      ? { statementMs: undefined }
      : { statementMs: timeouts.statement, liveness };
    const driver = new PostgresDriver(pool, {
      clock: runtime.clock,
      startupOptions: config.options,
      ...watched,
    });
    return new Pool(runtime, driver, {
      name,
      size,
      timeouts,
      waiters,
      hasNoLockTimeout,
      liveness: watched.liveness,
    });
  };
  const pools = {
    requests: openPool('requests', options.poolSize),
    background: openPool('background', options.backgroundPoolSize),
    fleet: openPool('background', 1),
    migrations: openPool('background', MIGRATION_CONNECTIONS, true),
  };
  pools.requests.fallBackOn(pools.background);
  pools.background.fallBackOn(pools.requests);
  pools.fleet.fallBackOn(pools.requests);
  return {
    embedded: false,
    addresses: readPostgresTarget(options, () => {})?.addresses,
    ...pools,
    async close() {
      await Promise.all(Object.values(pools).map((pool) => pool.close()));
      liveness.close();
      for (const client of probes) client.connection.stream.destroy();
    },
  };
}

/** The pool of a MikroORM instance that the user runs and closes. */
export function borrowPostgresServer(
  runtime: Runtime,
  borrowed: pg.Pool,
  timeouts: Timeouts,
  leftovers: boolean,
): Server {
  const driver = new PostgresDriver(borrowed, {
    clock: runtime.clock,
    statementMs: timeouts.statement,
    borrowed: true,
    leftovers,
  });
  const pool = new Pool(runtime, driver, {
    name: 'requests',
    size: borrowed.options.max,
    timeouts,
    waiters: allWaiters(runtime).child(),
  });
  return {
    embedded: false,
    requests: pool,
    background: pool,
    fleet: pool,
    migrations: pool,
    close: () => pool.close(),
  };
}
