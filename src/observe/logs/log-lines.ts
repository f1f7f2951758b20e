import type { EventMap, EventName } from '../../core/events/events.ts';
import { withoutValues } from '../without-values.ts';

export interface LogLine {
  readonly level: 'debug' | 'info' | 'warn' | 'error';
  readonly message: string;
  /** These fields replace the event's own fields of the same names. */
  readonly fields?: object;
  /** Set this for a line that an outage would repeat. Lines are throttled separately for each subject. */
  readonly subject?: string;
  /** Names the thing whose state the line reports. The line is skipped if it equals the last line about that thing. */
  readonly conditionOf?: string;
}

export type LogLines = { readonly [Name in EventName]?: (event: EventMap[Name]) => LogLine | undefined };

const debug = (message: string, fields?: object): LogLine => ({ level: 'debug', message, fields });
const info = (message: string): LogLine => ({ level: 'info', message });
const warn = (message: string, subject?: string): LogLine => ({ level: 'warn', message, subject });
const error = (message: string, subject?: string): LogLine => ({ level: 'error', message, subject });

/** The log lines for changes of state, and for anything that needs a person. */
export const notableLines: LogLines = {
  'replica.started': () => info('Serving'),
  'replica.stopping': () => info('Draining'),
  'background.failed': ({ source }) => error(`Failure in ${source}`, source),
  'operator.acted': ({ action }) => warn(`Operator action: ${action}`),
  'fleet.changed': ({ replicas }) => info(`Replicas that share each limit: ${replicas}`),
  'fleet.frozen': ({ frozen }) =>
    frozen ? warn('Heartbeats fail, so shares of limits are frozen') : info('Heartbeats work again'),

  // This line is never throttled, because the client was told that its request id finds it in the logs.
  'request.failed': () => error('Unexpected error in a request'),
  'gateway.overloaded': ({ overloaded }) =>
    overloaded ? warn('Overloaded: shedding requests') : info('No longer overloaded'),
  'gateway.bodyConsumed': ({ remedy }) => ({ ...error(remedy, 'body'), fields: { remedy: undefined } }),
  'gateway.readerCutOff': () => warn('A client that did not read its answer was cut off', 'reader'),
  'subscription.refused': ({ limit }) => warn(`A subscriber was turned away by the "${limit}" limit`, limit),
  'gateway.logged': ({ level, message }) => ({
    level,
    message: withoutValues(message),
    fields: { level: undefined, message: undefined },
    subject: level,
  }),

  'upstream.breaker': ({ upstream, provider, state, mode }) => {
    const message = `Breaker of ${upstream} is ${mode === 'automatic' ? state : `forced ${mode}`}`;
    if (state === 'half-open') return debug(message);
    const line = state === 'closed' && mode === 'automatic' ? info(message) : warn(message);
    // Each failed probe opens the breaker again, which would repeat this line.
    return { ...line, conditionOf: `${upstream} ${provider}` };
  },
  // A tenant is no part of a line's subject, because the log remembers every subject.
  'upstream.tenantBreaker': ({ upstream, state }) =>
    warn(`A tenant's breaker of ${upstream} is ${state}`, `${upstream} ${state}`),
  'upstream.denied': ({ upstream, provider, tenant, denial }) =>
    tenant !== undefined
      ? warn(`${upstream} denies a tenant access`, `${upstream} ${provider} tenant`)
      : denial === 'unauthorized'
        ? error(`${upstream} rejects the gateway's credentials (401)`, `${upstream} ${provider} ${denial}`)
        : warn(`${upstream} forbids a call of the gateway's (403)`, `${upstream} ${provider} ${denial}`),
  'upstream.outcomeUnknown': ({ upstream }) =>
    warn(`A write to ${upstream} has an unknown outcome`, upstream),
  'upstream.crowded': ({ upstream }) => warn(`Too many calls wait for ${upstream}`, upstream),
  'upstream.stale': ({ upstream }) => warn(`A stale answer stands in for ${upstream}`, upstream),
  'upstream.fallback': ({ upstream }) => warn(`A fallback stands in for ${upstream}`, upstream),

  'database.migrated': ({ name }) => ({ ...info(`Migrated ${name}`), fields: { name: undefined } }),
  'database.reachable': ({ reachable }) => ({
    ...(reachable ? info('The database is reachable again') : error('The database is unreachable')),
    // Each pool detects an outage separately, which would repeat this line.
    conditionOf: 'database',
  }),
  'database.busy': ({ reason }) =>
    reason === 'connection' ? undefined : warn(`The database is busy: ${reason}`, reason),
  'database.rowCrowded': ({ table }) => warn(`Too many writes wait for one row of ${table}`, table),
  'database.poolShrunk': ({ pool, size }) =>
    warn(`The database gives no more connections; the ${pool} pool makes do with ${size}`, pool),
  'database.commitInDoubt': ({ resolution }) =>
    (resolution === 'unknown' ? error : warn)(`A commit lost its connection; its outcome is ${resolution}`),

  'webhook.received': ({ webhook, outcome }) => {
    if (outcome === 'failed') return error(`Webhook ${webhook} could not read an event`, webhook);
    const isRefusal = !['stored', 'repeated', 'ignored', 'handshake'].includes(outcome);
    return isRefusal
      ? warn(`Webhook ${webhook} refused a request: ${outcome}`, `${webhook} ${outcome}`)
      : debug(`Webhook ${webhook}: ${outcome}`);
  },
  'task.deadLettered': ({ task }) => error(`Task ${task} gave up, and is now a dead letter`, task),
  'database.forgot': ({ kind, missingMs }) =>
    error(
      `After a ${kind}, up to ${Math.ceil(missingMs / 1_000)} s of the database's commits may be missing. Runs look their writes up before they send them`,
    ),
  'database.held': ({ reason }) =>
    error(
      `This database may be a copy, so its stored runs, tasks and schedules are held. ${reason} If it is the live one, run \`breakwater admin confirm-live\``,
    ),
  'task.backlog': ({ task, alarm }) =>
    alarm ? warn(`Task ${task} has a backlog`) : info(`Task ${task} has caught up`),
  'schedule.finished': ({ schedule, outcome }) =>
    outcome === 'failed' ? error(`Schedule ${schedule} failed`, schedule) : debug(`Schedule ${schedule} ran`),
  'workflow.parked': (parked) => ({
    ...error(`Workflow ${parked.workflow} is parked, and needs an operator`),
    // If there is an error, `problem` only repeats its raw message, which may hold users' values.
    fields: { problem: parked.error === undefined ? withoutValues(parked.problem) : undefined },
  }),
  'run.declined': ({ kind, name }) => ({
    ...warn(`This code can't continue a run of the ${kind} ${name}, and leaves it to other replicas`, name),
    fields: { name: undefined, [kind]: name },
  }),
  'runs.scanned': ({ runs, mismatches }) => {
    const replayed = `Replayed the waiting runs: ${runs}`;
    if (mismatches > 0) return warn(`${replayed}. This code can't continue ${mismatches} of them`);
    return runs > 0 ? info(replayed) : debug(replayed);
  },
  'runs.stranded': ({ count }) =>
    count > 0
      ? error(
          `No live replica's code can continue ${count} ${count === 1 ? 'run' : 'runs'}. Roll back, or deploy a fix`,
        )
      : info('No run is known to be stranded any more'),
  'reconciliation.finding': ({ reconciliation, problem, repaired }) => ({
    ...(repaired ? warn : error)(
      `Reconciliation ${reconciliation} ${repaired ? 'repaired' : 'found'} a mismatch`,
    ),
    fields: { problem: withoutValues(problem) },
  }),
};

/** The log lines for routine work. Their events get no listener unless the level is `debug`. */
export const routineLines: LogLines = {
  'request.finished': () => debug('Request finished'),
  'request.abandoned': () => debug('The client left'),
  'subscription.ended': ({ reason }) => debug(`Subscription ended: ${reason}`),
  'upstream.attempt': ({ upstream, outcome }) => debug(`Attempt at ${upstream}: ${outcome}`),
  'upstream.retry': ({ upstream }) => debug(`Retrying at ${upstream}`),
  'upstream.failover': ({ upstream }) => debug(`Failing over at ${upstream}`),
  'task.finished': ({ task, outcome }) => debug(`Task ${task}: ${outcome}`),
  'workflow.waiting': ({ workflow }) => debug(`Workflow ${workflow} waits`, { problem: undefined }),
  'workflow.finished': ({ workflow, status }) => debug(`Workflow ${workflow}: ${status}`),
  'reconciliation.finished': ({ reconciliation }) => debug(`Reconciliation ${reconciliation} ran`),
};
