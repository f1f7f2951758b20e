export { reconciliation } from './reconciliation/reconciliation.ts';
export type { CompareContext, Mismatch, Reconciliation } from './reconciliation/reconciliation.ts';
export type { SagaFailure, StepContext, UndoContext } from './sagas/saga-step.ts';
export { saga } from './sagas/saga.ts';
export type { Saga, SagaResult } from './sagas/saga.ts';
export { schedule } from './schedules/schedule.ts';
export type { Schedule, ScheduleContext } from './schedules/schedule.ts';
export { task } from './tasks/task.ts';
export type { Task, TaskContext } from './tasks/task.ts';
