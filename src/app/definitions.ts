import { EntitySchema } from '@mikro-orm/core';
import { StartupError } from '../core/startup-error.ts';
import { type Definition, isDefinition } from '../durable/definition.ts';
import { StandIn } from '../sandbox/stand-in.ts';
import { isUpstream, type Upstream } from '../upstream/upstream.ts';

export type AnyDefinition = Upstream | Definition | EntitySchema | StandIn;

export interface Definitions {
  readonly upstreams: readonly Upstream[];
  readonly workflows: readonly Definition[];
  readonly entities: readonly EntitySchema[];
  readonly standIns: readonly StandIn[];
}

export const isEntity = (value: unknown): value is EntitySchema => value instanceof EntitySchema;
export const isStandIn = (value: unknown): value is StandIn => value instanceof StandIn;

/** Sorts a list by the layer that runs each item. */
export function sortDefinitions(list: readonly unknown[]): Definitions {
  const kinds =
    'upstreams, workflows, sagas, signals, tasks, schedules, webhooks, reconciliations, entities and stand-ins';
  if (!Array.isArray(list)) throw new StartupError(`\`definitions\` must be an array of ${kinds}.`);
  const problems = [...list].flatMap((item, index) =>
    [isUpstream, isDefinition, isEntity, isStandIn].some((is) => is(item))
      ? []
      : `definitions[${index}] is ${describe(item)}`,
  );
  if (problems.length > 0) throw new StartupError(`\`definitions\` may hold only ${kinds}:`, problems);
  const distinct = [...new Set(list)];
  return {
    upstreams: distinct.filter(isUpstream),
    workflows: distinct.filter(isDefinition),
    entities: distinct.filter(isEntity),
    standIns: distinct.filter(isStandIn),
  };
}

/** Never shows the value, which may hold a secret. */
function describe(item: unknown): string {
  if (item === undefined || item === null) return `${item}; look for a wrong or circular import`;
  if (Array.isArray(item)) return 'an array; spread it into the list';
  if (typeof item === 'function') return `the function ${item.name || 'without a name'}`;
  if (typeof item !== 'object') return `a ${typeof item}`;
  return 'another object, or comes from a second copy of breakwater or @mikro-orm/core';
}
