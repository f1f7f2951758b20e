import { z } from 'zod';
import type { AdminParts } from './admin-parts.ts';
import { AdminRefusal } from './admin-refusal.ts';
import { CONDITIONS, setCondition } from './sandbox-conditions.ts';

interface Action<Input = object> {
  readonly input: z.ZodType<Input>;
  /** What wasn't there, when `run` gives false or undefined. */
  readonly needs: string;
  run(parts: AdminParts, input: Input): Promise<boolean> | boolean | undefined;
}

function action<Shape extends z.ZodRawShape>(
  needs: string,
  shape: Shape,
  run: Action<z.infer<z.ZodObject<Shape>>>['run'],
): Action {
  return { needs, input: z.strictObject(shape), run };
}

const name = z.string().min(1).max(300);
const id = z.string().trim().toLowerCase().max(36);

const actions = {
  'force-breaker': action(
    'such upstream or provider',
    { upstream: name, provider: name.optional(), mode: z.enum(['open', 'closed', 'automatic']) },
    ({ fleet }, order) => fleet.forceBreaker(order),
  ),
  'retry-dead-letter': action(
    'such dead letter of a task that this replica has',
    { id, resend: z.boolean().optional() },
    ({ durable }, { id, resend }) => durable?.operator.retryDeadLetter(id, { resend }),
  ),
  'discard-dead-letter': action('such dead letter', { id }, ({ durable }, { id }) =>
    durable?.operator.discardDeadLetter(id),
  ),
  'resume-saga': action('such parked saga', { id }, ({ durable }, { id }) =>
    durable?.operator.resumeSaga(id),
  ),
  'resolve-saga': action(
    'such parked saga',
    { id, verdict: z.enum(['done', 'not-done']) },
    ({ durable }, { id, verdict }) => durable?.operator.resolveSaga(id, verdict),
  ),
  'run-schedule': action('such schedule', { name }, ({ durable }, { name }) =>
    durable?.operator.runScheduleNow(name),
  ),
  'dismiss-finding': action('such open finding', { id }, ({ durable }, { id }) =>
    durable?.operator.dismissFinding(id),
  ),
  'set-sandbox': action(
    'such stand-in running',
    { upstream: name, provider: z.int().min(0), condition: z.enum(CONDITIONS) },
    ({ sandbox }, { upstream, provider, condition }) =>
      sandbox && setCondition(sandbox, upstream, provider, condition),
  ),
  'set-demo-traffic': action(
    'demo traffic, which needs `demo.traffic`, the embedded database and the sandbox',
    { running: z.boolean() },
    ({ demoTraffic }, { running }) => {
      if (running) demoTraffic?.start();
      else demoTraffic?.stop();
      return demoTraffic !== undefined;
    },
  ),
};

export type ActionName = keyof typeof actions;

/** Each attempt is logged, whatever comes of it. */
export async function act(parts: AdminParts, action: string, body: unknown, from: string): Promise<void> {
  if (!Object.hasOwn(actions, action)) {
    throw new AdminRefusal(404, `There is no such action. There are: ${Object.keys(actions).join(', ')}.`);
  }
  const chosen = actions[action as ActionName];
  const { data: input, error } = chosen.input.safeParse(body);
  if (error) throw new AdminRefusal(400, z.prettifyError(error));

  let outcome: 'done' | 'notFound' | 'failed' = 'failed';
  try {
    outcome = (await chosen.run(parts, input)) ? 'done' : 'notFound';
  } finally {
    parts.runtime.events.emit('operator.acted', { action, input, from, outcome });
  }
  if (outcome === 'notFound') throw new AdminRefusal(404, `There is no ${chosen.needs}.`);
}
