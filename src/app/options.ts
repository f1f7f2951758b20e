import type { GraphQLSchema } from 'graphql';
import type { Restore } from '../core/patch.ts';
import type { Runtime } from '../core/runtime.ts';
import type { Environment } from '../core/settings/settings-reader.ts';
import type { Database } from '../database/database.ts';
import type { ProjectMigration } from '../database/migrations/migrations.ts';
import type { DatabaseOptions } from '../database/open-database.ts';
import type { GatewayOptions } from '../gateway/gateway-options.ts';
import type { LogDestination, LogFunction } from '../observe/logs/logger.ts';
import type { Sandbox, SandboxOptions } from '../sandbox/sandbox.ts';
import type { AnyDefinition } from './definitions.ts';
import type { DemoOptions } from './project/config.ts';

export interface BreakwaterOptions {
  /** Upstreams, workflows, sagas, signals, tasks, schedules, webhooks, reconciliations, entities and stand-ins. */
  readonly definitions: readonly AnyDefinition[];
  /** Default `process.env`. */
  readonly environment?: Environment;
  /** False ignores DATABASE_URL, which only a list of upstreams can do without. */
  readonly database?: DatabaseOptions | false;
  /** Outside production, keeps the embedded database and the development signing key here. By default there are none. */
  readonly dataFolder?: string;
  readonly schema?: GraphQLSchema;
  readonly gateway?: GatewayOptions;
  /** Serves the schema at HOST and PORT. Default false. */
  readonly listen?: boolean;
  /** Opens the admin port, with its console and metrics, at ADMIN_HOST and ADMIN_PORT. Default false. */
  readonly admin?: boolean;
  /** Exports traces as the OTEL_ variables say. Default false. */
  readonly traces?: boolean;
  /** False leaves workflows, tasks and schedules to other instances. Default true. */
  readonly workers?: boolean;
  /** Takes each log entry, for your own logger. By default entries go to standard output. */
  readonly log?: LogFunction;
}

/** The parts that a test supplies itself. */
export interface TestHarness {
  readonly runtime: Partial<Runtime>;
  /** Replaces the guard against stray calls, which a test extends. */
  guardNetwork(): Restore;
  startSandbox(options: SandboxOptions): Promise<Sandbox | undefined>;
  openDatabase?(runtime: Runtime): Database;
}

/** Adds what only a project's folder or a test supplies. */
export interface AssemblyOptions extends BreakwaterOptions {
  /** The project's folder, which relative paths start from. */
  readonly root?: string;
  readonly migrations?: readonly ProjectMigration[];
  /** The extensions of the embedded database that the migrations create. */
  readonly extensions?: readonly string[];
  readonly demo?: DemoOptions;
  /** Keeps the embedded database in memory, and without demo rows. */
  readonly throwaway?: boolean;
  readonly harness?: TestHarness;
  /** Takes each JSON line of the logs. Default: standard output. */
  readonly logTo?: LogDestination;
}
