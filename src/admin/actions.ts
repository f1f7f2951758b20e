import { z } from 'zod';
import { createScope, currentActor, currentScope, runInScope } from '../core/scope.ts';
import { isStorableText } from '../database/mapping/column-text.ts';
import type { AdminDependencies } from './admin-dependencies.ts';
import { AdminRefusal, parsed } from './admin-refusal.ts';
import { record } from './audit.ts';
import { eraseRun, eraseTenantBatch } from './runs/erase-actions.ts';
import { type ActionOutcome, applyRecoveryAction, forAll, sendSignal } from './runs/run-actions.ts';
import { deadLetterFilter, durableOf, findingFilter, text } from './runs/run-lookup.ts';
import { breakersInWords } from './status/upstream-health.ts';
import { counted } from './wording.ts';
import { CONDITIONS, setCondition } from './demo/sandbox-conditions.ts';

interface Action<Input, Outcome> {
  readonly input: z.ZodType<Input>;
  run(dependencies: AdminDependencies, input: Input): Promise<Outcome>;
}

function action<Shape extends z.ZodRawShape, Outcome extends ActionOutcome>(
  shape: Shape,
  run: Action<z.infer<z.ZodObject<Shape>>, Outcome>['run'],
): Action<z.infer<z.ZodObject<Shape>>, Outcome> {
  return { input: z.strictObject(shape), run };
}

function done(worked: boolean | undefined, needs: string, message: string): ActionOutcome {
  if (worked) return { tone: 'good', message };
  throw new AdminRefusal(404, `There is no ${needs}.`);
}

const MAX_REASON_LENGTH = 500;

/** Every action takes a reason beside its own input. */
const withReason = z.looseObject({
  reason: z
    .string()
    .trim()
    .max(MAX_REASON_LENGTH)
    .refine(isStorableText, 'must be text without NUL')
    .optional(),
});

const decision = { id: text, state: text.optional() };
const bulk = { ...deadLetterFilter, asOf: z.iso.datetime(), after: text.optional() };

const actions = {
  'force-breaker': action(
    { upstream: text, provider: text.optional(), mode: z.enum(['open', 'closed', 'automatic']) },
    async (dependencies, order) =>
      done(
        await dependencies.fleet.forceBreaker(order, (store) =>
          record(dependencies, { action: 'breaker', details: order }, store),
        ),
        'such upstream or provider',
        breakersInWords(dependencies.upstreams.status(), order),
      ),
  ),
  'resume-run': action(decision, (dependencies, input) => applyRecoveryAction(dependencies, 'resume', input)),
  'resume-runs': action(bulk, (dependencies, input) => forAll(dependencies, 'resume', input)),
  'resolve-run': action(
    { ...decision, verdict: z.enum(['done', 'not-done']), value: z.string().optional() },
    (dependencies, input) => applyRecoveryAction(dependencies, input.verdict, input),
  ),
  'cancel-run': action(decision, (dependencies, input) => applyRecoveryAction(dependencies, 'cancel', input)),
  'signal-run': action(
    { ...decision, signal: text, key: z.string().optional(), value: z.string().optional() },
    sendSignal,
  ),
  'retry-dead-letter': action({ ...decision, resend: z.boolean().optional() }, (dependencies, input) =>
    applyRecoveryAction(dependencies, input.resend ? 'resend' : 'retry', input),
  ),
  'discard-dead-letter': action(decision, (dependencies, input) =>
    applyRecoveryAction(dependencies, 'discard', input),
  ),
  'retry-dead-letters': action(bulk, (dependencies, input) => forAll(dependencies, 'retry', input)),
  'discard-dead-letters': action(bulk, (dependencies, input) => forAll(dependencies, 'discard', input)),
  'erase-run': action({ id: text }, eraseRun),
  'erase-tenant': action({ tenant: text, after: text.optional() }, eraseTenantBatch),
  'run-schedule': action(
    { name: text, lastRun: z.iso.datetime().or(z.literal('never')).optional() },
    async ({ durable }, { name, lastRun }) => {
      const seen = lastRun === undefined ? undefined : lastRun === 'never' ? 0 : Date.parse(lastRun);
      const started = await durable?.operator.runScheduleNow(name, seen);
      const last = started ? undefined : await durable?.operator.lastRunOf(name);
      if (last === undefined) return done(started, 'such schedule', `${name} is starting.`);
      if (last !== (seen ?? last)) {
        const now =
          last > 0 ? `has run since this was decided, at ${new Date(last).toISOString()}` : 'has never run';
        throw new AdminRefusal(409, `Nothing was started: ${name} ${now}.`);
      }
      const message = `${name} is running already. A schedule never overlaps itself, so no other run was started.`;
      return { tone: 'warn', message };
    },
  ),
  'dismiss-finding': action(
    { id: text, problem: text.or(z.literal('')).optional() },
    async (dependencies, { id, problem }) =>
      done(
        await durableOf(dependencies).operator.dismissFinding(id.trim().toLowerCase(), problem),
        `such open finding${problem ? ', or it has changed since' : ''}`,
        'The finding is dismissed.',
      ),
  ),
  'dismiss-findings': action(
    { ...findingFilter, ids: z.array(z.uuid()).min(1).max(500).optional(), asOf: z.iso.datetime() },
    async (dependencies, filter): Promise<ActionOutcome & { count: number }> => {
      const count = await durableOf(dependencies).operator.dismissFindings(filter);
      const spared = (filter.ids?.length ?? count) - count;
      const rest = spared > 0 ? ` The other ${spared} had changed meanwhile.` : '';
      const tone = spared > 0 || count === 0 ? 'warn' : 'good';
      return { tone, message: `${counted(count, 'finding')} dismissed.${rest}`, count };
    },
  ),
  'confirm-live': action({}, async (dependencies) => {
    if (!(await durableOf(dependencies).operator.confirmLive()))
      throw new AdminRefusal(409, "Nothing was done: this database's work is not held.");
    const message =
      'This database is now the live one. Its stored work goes on, and looks its writes up before it sends them.';
    return { tone: 'good', message };
  }),
  'set-sandbox': action(
    { upstream: text, provider: z.int().min(0), condition: z.enum(CONDITIONS) },
    async (dependencies, order) =>
      done(
        dependencies.sandbox &&
          (await setCondition(dependencies.sandbox, order, () =>
            record(dependencies, { action: 'sandbox', details: order }),
          )),
        'such stand-in running',
        `The stand-in for ${order.upstream} is now ${order.condition}.`,
      ),
  ),
  'set-demo-traffic': action({ running: z.boolean() }, async (dependencies, { running }) => {
    const { demoTraffic } = dependencies;
    if (demoTraffic) await record(dependencies, { action: 'demo-traffic', details: { running } });
    if (running) demoTraffic?.start();
    else demoTraffic?.stop();
    return done(
      demoTraffic !== undefined,
      'demo traffic, which needs `demo.traffic`, the embedded database and the sandbox',
      running ? 'Demo traffic is running. Now make an upstream fail.' : 'Demo traffic stopped.',
    );
  }),
};

export type ActionName = keyof typeof actions;
export type ActionInput<Name extends ActionName> = z.infer<(typeof actions)[Name]['input']> & {
  reason?: string | undefined;
};
export type ActionResult<Name extends ActionName> = Awaited<ReturnType<(typeof actions)[Name]['run']>>;

/** These only put work in the queue, from which a held database takes no stored run. */
const QUEUEING_ACTIONS: ReadonlySet<string> = new Set<ActionName>([
  'resume-run',
  'resume-runs',
  'resolve-run',
  'cancel-run',
  'signal-run',
  'retry-dead-letter',
  'retry-dead-letters',
  'run-schedule',
]);

/** These inputs may hold users' data, which must stay out of the logs. */
const UNLOGGED: ReadonlySet<string> = new Set(['value', 'key', 'problem', 'search']);

const HELD =
  'But this database may be a copy, so its stored work does nothing until `breakwater admin confirm-live`.';

/** Runs an operator's action. The audit trail has only what happened, so the log also gets the attempts that failed. */
export async function act(
  dependencies: AdminDependencies,
  action: string,
  body: unknown,
  from: string,
): Promise<ActionOutcome> {
  if (!Object.hasOwn(actions, action)) {
    throw new AdminRefusal(404, `There is no such action. There are: ${Object.keys(actions).join(', ')}.`);
  }
  const chosen: Action<object, ActionOutcome> = actions[action as ActionName];
  const { reason, ...own } = parsed(withReason, body);
  const given = parsed(chosen.input, own);
  const input = Object.fromEntries(Object.entries(given).filter(([name]) => !UNLOGGED.has(name)));
  const log = (outcome: 'done' | 'notFound' | 'refused' | 'failed'): void =>
    dependencies.runtime.events.emit('operator.acted', {
      action,
      input,
      actor: currentActor(),
      from,
      outcome,
    });
  try {
    const scope = { ...(currentScope() ?? createScope(dependencies.runtime)), reason: reason || undefined };
    const outcome = await runInScope(scope, () => chosen.run(dependencies, given));
    log('done');
    const isHeld = QUEUEING_ACTIONS.has(action) && dependencies.durable?.replicaStatus().hold;
    return isHeld ? { ...outcome, tone: 'warn', message: `${outcome.message} ${HELD}` } : outcome;
  } catch (error) {
    log(error instanceof AdminRefusal ? (error.status === 404 ? 'notFound' : 'refused') : 'failed');
    throw error;
  }
}
