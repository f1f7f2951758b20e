import { z } from 'zod';
import type { AdminParts } from './admin-dependencies.ts';
import { AdminRefusal, parsed } from './admin-refusal.ts';
import { type ActionOutcome, applyRemedy, forDeadLetters, sendSignal } from './runs/run-actions.ts';
import { deadLetterFilter, durableOf, text } from './runs/run-lookup.ts';
import { CONDITIONS, setCondition } from './demo/sandbox-conditions.ts';

interface Action<Input, Outcome> {
  readonly input: z.ZodType<Input>;
  run(parts: AdminParts, input: Input): Promise<Outcome>;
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

const decision = { id: text, state: text.optional() };
const bulk = { ...deadLetterFilter, asOf: z.iso.datetime(), after: text.optional() };

const actions = {
  'force-breaker': action(
    { upstream: text, provider: text.optional(), mode: z.enum(['open', 'closed', 'automatic']) },
    async ({ fleet }, order) =>
      done(
        await fleet.forceBreaker(order),
        'such upstream or provider',
        `The breaker of ${order.upstream} is now ${order.mode === 'automatic' ? '' : 'forced '}${order.mode}.`,
      ),
  ),
  'resume-run': action(decision, (parts, input) => applyRemedy(parts, 'resume', input)),
  'resolve-run': action(
    { ...decision, verdict: z.enum(['done', 'not-done']), value: z.string().optional() },
    (parts, input) => applyRemedy(parts, input.verdict, input),
  ),
  'cancel-run': action(decision, (parts, input) => applyRemedy(parts, 'cancel', input)),
  'signal-run': action(
    { ...decision, signal: text, key: z.string().optional(), value: z.string().optional() },
    sendSignal,
  ),
  'retry-dead-letter': action({ ...decision, resend: z.boolean().optional() }, (parts, input) =>
    applyRemedy(parts, input.resend ? 'resend' : 'retry', input),
  ),
  'discard-dead-letter': action(decision, (parts, input) => applyRemedy(parts, 'discard', input)),
  'retry-dead-letters': action(bulk, (parts, input) => forDeadLetters(parts, 'retry', input)),
  'discard-dead-letters': action(bulk, (parts, input) => forDeadLetters(parts, 'discard', input)),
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
    async (parts, { id, problem }) =>
      done(
        await durableOf(parts).operator.dismissFinding(id.trim().toLowerCase(), problem),
        `such open finding${problem ? ', or it has changed since' : ''}`,
        'The finding is dismissed.',
      ),
  ),
  'set-sandbox': action(
    { upstream: text, provider: z.int().min(0), condition: z.enum(CONDITIONS) },
    async ({ sandbox }, { upstream, provider, condition }) =>
      done(
        sandbox && (await setCondition(sandbox, upstream, provider, condition)),
        'such stand-in running',
        `The stand-in for ${upstream} is now ${condition}.`,
      ),
  ),
  'set-demo-traffic': action({ running: z.boolean() }, async ({ demoTraffic }, { running }) => {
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
export type InputOf<Name extends ActionName> = z.infer<(typeof actions)[Name]['input']>;
export type OutcomeOf<Name extends ActionName> = Awaited<ReturnType<(typeof actions)[Name]['run']>>;

/** Each attempt is logged, whatever comes of it. */
export async function act(
  parts: AdminParts,
  action: string,
  body: unknown,
  from: string,
): Promise<ActionOutcome> {
  if (!Object.hasOwn(actions, action)) {
    throw new AdminRefusal(404, `There is no such action. There are: ${Object.keys(actions).join(', ')}.`);
  }
  const chosen: Action<object, ActionOutcome> = actions[action as ActionName];
  const given = parsed(chosen.input, body);
  // Logs hold no users' values.
  const { value: _, problem: __, ...input } = given as Record<string, unknown>;
  const log = (outcome: 'done' | 'notFound' | 'refused' | 'failed'): void =>
    parts.runtime.events.emit('operator.acted', { action, input, from, outcome });
  try {
    const outcome = await chosen.run(parts, given);
    log('done');
    return outcome;
  } catch (error) {
    log(error instanceof AdminRefusal ? (error.status === 404 ? 'notFound' : 'refused') : 'failed');
    throw error;
  }
}
