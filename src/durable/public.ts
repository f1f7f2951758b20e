export type { LeftRun } from './erasure/erase-runs.ts';
export { eraseTenant } from './erasure/erase-tenant.ts';
export type { ErasedTenant } from './erasure/erase-tenant.ts';
export type { ErasedRun } from './erasure/leftovers.ts';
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
export type { CallerClient, SendSql } from './within/caller-client.ts';
export type { Within } from './within/within.ts';
export type { UndoDescription } from './workflows/definitions/description.ts';
export type { SagaFailure, StepContext, UndoContext } from './workflows/definitions/saga-step.ts';
export { saga } from './workflows/definitions/saga.ts';
export type { Saga, SagaResult } from './workflows/definitions/saga.ts';
export { signal } from './workflows/definitions/signal.ts';
export type { Signal } from './workflows/definitions/signal.ts';
export type {
  CallOutcome,
  CallStepOptions,
  Failure,
  StepOptions,
  StepScope,
  Stored,
  TransactionStepOptions,
  UndoScope,
} from './workflows/definitions/step-options.ts';
export { workflow } from './workflows/definitions/workflow.ts';
export type {
  StartOptions,
  Workflow,
  WorkflowOptions,
  WorkflowResult,
  WorkflowRun,
} from './workflows/definitions/workflow.ts';
export { standardWebhooks } from './webhooks/standard-webhooks.ts';
