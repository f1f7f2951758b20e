export { reconciliation } from './reconciliation/reconciliation.ts';
export type { CompareContext, Mismatch, Reconciliation } from './reconciliation/reconciliation.ts';
export { schedule } from './schedules/schedule.ts';
export type { Interval, Schedule, ScheduleContext, ScheduleOptions } from './schedules/schedule.ts';
export { StepFailure } from './storage/stored-error.ts';
export { task } from './tasks/task.ts';
export type { Task, TaskContext, TaskOptions } from './tasks/task.ts';
export { webhook } from './webhooks/webhook.ts';
export type {
  Handshake,
  Webhook,
  WebhookContext,
  WebhookOptions,
  WebhookRequest,
} from './webhooks/webhook.ts';
export type { SagaFailure, StepContext, UndoContext } from './workflows/saga-step.ts';
export { saga } from './workflows/saga.ts';
export type { Saga, SagaResult } from './workflows/saga.ts';
export { signal } from './workflows/signal.ts';
export type { Signal } from './workflows/signal.ts';
export type {
  CallOutcome,
  CallStepOptions,
  Failure,
  StepOptions,
  StepScope,
  Stored,
  TransactionStepOptions,
  UndoScope,
  WorkflowRun,
} from './workflows/steps.ts';
export { workflow } from './workflows/workflow.ts';
export type { StartOptions, Workflow, WorkflowOptions, WorkflowResult } from './workflows/workflow.ts';
