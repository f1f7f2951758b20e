import { z } from 'zod';
import { flag, type SettingsReader } from '../core/settings/settings-reader.ts';
import type { Definition } from './definition.ts';
import { Schedule } from './schedules/schedule.ts';
import { readInterval, readTiming, type Timing } from './schedules/timing.ts';
import { Task } from './tasks/task.ts';
import { readWebhookSettings, type WebhookSettings } from './webhooks/webhook-settings.ts';
import { Webhook } from './webhooks/webhook.ts';
import { Saga } from './workflows/definitions/saga.ts';
import { Signal } from './workflows/definitions/signal.ts';
import { Workflow } from './workflows/definitions/workflow.ts';

export interface DurableSettings {
  /** False for a replica that takes no workflow, task or schedule from the queue. */
  readonly backgroundWork: boolean;
  /** Tells the live database from a clone of it. By default the hosts in DATABASE_URL do. */
  readonly deploymentName: string | undefined;
  /** Includes the task of each webhook. */
  readonly tasks: readonly Task[];
  /** Includes the workflow of each saga. */
  readonly workflows: readonly Workflow[];
  /** By name. A signal that has a schema must be among these for a run to wait for it. */
  readonly signals: ReadonlyMap<string, Signal>;
  readonly webhooks: readonly WebhookSettings[];
  /** The workflows' durations that come from environment variables, in milliseconds. */
  readonly durations: ReadonlyMap<object, number>;
  /** Includes the reconciliations. */
  readonly schedules: readonly { readonly schedule: Schedule; readonly timing: Timing }[];
}

export function readDurableSettings(
  reader: SettingsReader,
  definitions: Iterable<Definition>,
): DurableSettings {
  const distinct = [...new Set(definitions)].flatMap((definition): Definition | Definition[] => {
    if (definition instanceof Webhook) return [definition, definition.task];
    if (!(definition instanceof Saga)) return definition;
    if (definition.steps.length === 0) reader.report(labelOf(definition.workflow), 'has no steps');
    return definition.workflow;
  });
  for (const [label, namesakes] of Map.groupBy(distinct, labelOf)) {
    if (namesakes.length > 1) reader.report(label, 'is defined more than once; give each its own name');
  }

  const schedules = distinct
    .filter((definition) => definition instanceof Schedule)
    .flatMap((schedule) => {
      try {
        return { schedule, timing: readTiming(reader, schedule) };
      } catch (error) {
        reader.report(labelOf(schedule), `can't be timed: ${(error as Error).message}`);
        return [];
      }
    });
  const workflows = distinct.filter((definition): definition is Workflow => definition instanceof Workflow);
  const durations = workflows.flatMap(({ name, settings }) =>
    settings.map(
      (setting) => [setting, readInterval(reader, setting, 0, `a duration of '${name}'`)] as const,
    ),
  );
  return {
    backgroundWork: reader.optional('BACKGROUND_WORK', flag) ?? true,
    deploymentName: reader.optional(
      'DEPLOYMENT_NAME',
      z.string().trim().max(200, 'must be at most 200 characters'),
    ),
    tasks: distinct.filter((definition) => definition instanceof Task),
    workflows,
    signals: new Map(
      distinct.filter((definition) => definition instanceof Signal).map((each) => [each.name, each]),
    ),
    webhooks: distinct
      .filter((definition) => definition instanceof Webhook)
      .map((webhook) => readWebhookSettings(reader, webhook)),
    durations: new Map(durations),
    schedules,
  };
}

function labelOf(definition: Definition): string {
  const { name } = definition;
  if (definition instanceof Workflow) return `Version ${definition.version} of the workflow '${name}'`;
  const kinds = { task: Task, signal: Signal, webhook: Webhook, schedule: Schedule };
  return `The ${Object.entries(kinds).find(([, kind]) => definition instanceof kind)![0]} '${name}'`;
}
