import type { SettingsReader } from '../core/settings-reader.ts';
import { Saga } from './sagas/saga.ts';
import { Schedule } from './schedules/schedule.ts';
import { readTiming, type Timing } from './schedules/timing.ts';
import { Task } from './tasks/task.ts';
import type { Workflow } from './workflow.ts';

export interface DurableSettings {
  readonly tasks: readonly Task[];
  readonly sagas: readonly Saga[];
  /** Reconciliations too. */
  readonly schedules: readonly { readonly schedule: Schedule; readonly timing: Timing }[];
}

export function readDurableSettings(reader: SettingsReader, workflows: Iterable<Workflow>): DurableSettings {
  const distinct = [...new Set(workflows)];
  for (const [label, namesakes] of Map.groupBy(distinct, labelOf)) {
    if (namesakes.length > 1) reader.report(label, 'is defined more than once; give each its own name');
  }

  const sagas = distinct.filter((workflow): workflow is Saga => workflow instanceof Saga);
  for (const saga of sagas) if (saga.steps.length === 0) reader.report(labelOf(saga), 'has no steps');

  const schedules = distinct
    .filter((workflow) => workflow instanceof Schedule)
    .flatMap((schedule) => {
      try {
        return { schedule, timing: readTiming(reader, schedule) };
      } catch (error) {
        reader.report(labelOf(schedule), `can't be timed: ${(error as Error).message}`);
        return [];
      }
    });
  return { tasks: distinct.filter((workflow) => workflow instanceof Task), sagas, schedules };
}

function labelOf(workflow: Workflow): string {
  if (workflow instanceof Saga) return `Version ${workflow.version} of the saga '${workflow.name}'`;
  return `The ${workflow instanceof Task ? 'task' : 'schedule'} '${workflow.name}'`;
}
