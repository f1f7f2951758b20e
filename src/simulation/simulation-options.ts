import { z } from 'zod';
import type { TestAppOptions } from '../app/testing/test-options.ts';
import { UsageError } from '../core/usage-error.ts';
import type { Definition } from '../durable/definition.ts';
import { checkOptions } from '../upstream/definition/policy-options.ts';
import { type FaultKind, isAction, type Replay } from './history.ts';
import type { Scenario } from './simulation.ts';

export interface SimulationOptions extends Scenario, TestAppOptions {
  /** Decides every history. Default 1. */
  readonly seed?: number;
  /** Default 200. */
  readonly histories?: number;
  /** The definitions whose runs may be left waiting, or to an operator. */
  readonly allow?: readonly (Definition | string)[];
  /** Runs only this history, as a failure has printed it. */
  readonly replay?: Replay;
}

const FAULTS = {
  crash: true,
  'lost request': true,
  'lost answer': true,
  'late write': true,
  outage: true,
  'early webhook': true,
  'late webhook': true,
  'duplicate webhook': true,
  'lost webhook': true,
  'repeated request': true,
} satisfies Record<FaultKind['fault'], true>;

const userFunction = z.custom((value) => typeof value === 'function', 'must be a function');
const step = z.union([
  z.strictObject({ action: z.string(), n: z.int().min(1), together: z.literal(true).optional() }),
  z.strictObject({ wait: z.number().min(0) }),
  z.looseObject({
    fault: z.string().refine((name) => Object.hasOwn(FAULTS, name), 'is not a kind of fault'),
    at: z.string(),
    of: z.int(),
    occurrence: z.int(),
  }),
]);
/** The application checks these when it starts. */
const applicationOption = z.unknown().optional();

/** A misspelt `check` would let every history pass, so an unknown option is refused. */
const OPTIONS = z.strictObject({
  seed: z.int().optional(),
  histories: z.int().min(1).optional(),
  setup: userFunction.optional(),
  actions: z
    .record(z.string(), userFunction)
    .refine((all) => Object.keys(all).length > 0, 'needs at least one'),
  check: userFunction.optional(),
  allow: z.array(z.unknown()).optional(),
  replay: z.strictObject({ seed: z.int(), history: z.array(step), blames: z.string().optional() }).optional(),
  root: applicationOption,
  definitions: applicationOption,
  migrations: applicationOption,
  environment: applicationOption,
  database: applicationOption,
  dataFolder: applicationOption,
  schema: applicationOption,
  gateway: applicationOption,
  listen: applicationOption,
  admin: applicationOption,
  traces: applicationOption,
  workers: applicationOption,
  log: applicationOption,
} satisfies Record<keyof SimulationOptions | 'migrations', z.ZodType>);

export function checkSimulationOptions(options: SimulationOptions): void {
  checkOptions('simulate', OPTIONS, options);
  const { replay, actions } = options;
  const unknown = replay?.history.filter(isAction).find(({ action }) => !Object.hasOwn(actions, action));
  if (unknown)
    throw new UsageError(`The replay has the action '${unknown.action}', which \`actions\` lacks.`);
}
