import type { DurableStatus } from '../../durable/operator/durable-status.ts';
import type { GaugeReading, Labels } from '../../observe/metrics/metrics.ts';
import type { ReplicaStatus } from './replica-status.ts';

/** Returns a function that builds gauges with one sample for each of the `subjects`. */
function gaugesFor<Subject>(
  subjects: readonly Subject[],
  labelsOf: (subject: Subject) => Labels = () => ({}),
): (name: string, help: string, valueOf: (subject: Subject) => number | boolean) => GaugeReading {
  return (name, help, valueOf) => {
    const values = subjects.map((subject) => ({
      labels: labelsOf(subject),
      value: Number(valueOf(subject)),
    }));
    return { name, help, values };
  };
}

/** Turns a replica's status into gauges. A value that is unknown just now is left out, rather than reported as zero. */
export function gaugesOf(status: ReplicaStatus): GaugeReading[] {
  return [
    ...ofReplica(status),
    ...ofUpstreams(status),
    ...(status.workflows ? ofWorkflows(status.workflows) : []),
  ];
}

function ofReplica({ gateway, fleet, database }: ReplicaStatus): GaugeReading[] {
  const ofGateway = gaugesFor(gateway ? [gateway] : []);
  const ofFleet = gaugesFor([fleet]);
  const ofDatabase = gaugesFor(database ? [database] : []);
  const byPool = gaugesFor(Object.entries(database?.pools ?? {}), ([pool]) => ({ pool }));
  return [
    ofGateway('requests_in_flight', 'Requests being served.', ({ inFlight }) => inFlight),
    ofGateway('requests_waiting', 'Accepted requests in line for the CPU.', ({ waiting }) => waiting),
    ofGateway(
      'answers_unsent_bytes',
      'Of large answers that clients have not read yet.',
      ({ unsentBytes }) => unsentBytes,
    ),
    ofGateway('subscriptions_open', 'Subscriptions being served.', ({ subscriptions }) => subscriptions),
    ofFleet('fleet_replicas', 'Replicas that share each limit.', ({ replicas }) => replicas.length),
    ofFleet('fleet_frozen', '1 while heartbeats fail, and shares stay as they were.', ({ frozen }) => frozen),
    ofDatabase(
      'database_reachable',
      '0 if the last attempt to connect failed.',
      ({ reachable }) => reachable,
    ),
    byPool('database_pool_size', 'Connections that the pool may open.', ([, { size }]) => size),
    byPool('database_pool_in_use', 'Connections in use.', ([, { inUse }]) => inUse),
    byPool('database_pool_waiting', 'Calls waiting for a connection.', ([, { waiting }]) => waiting),
  ];
}

function ofUpstreams({ upstreams }: ReplicaStatus): GaugeReading[] {
  const providers = upstreams.flatMap(({ name: upstream, providers }) =>
    providers.map((provider) => ({ ...provider, labels: { upstream, provider: provider.name } })),
  );
  const byUpstream = gaugesFor(upstreams, ({ name }) => ({ upstream: name }));
  const byProvider = gaugesFor(providers, ({ labels }) => labels);
  const byTenants = gaugesFor(
    providers.flatMap(({ tenants, labels }) => (tenants ? [{ ...tenants, labels }] : [])),
    ({ labels }) => labels,
  );
  const byState = gaugesFor(
    providers.flatMap((provider) => ['closed', 'half-open', 'open'].map((state) => ({ ...provider, state }))),
    ({ labels, state }) => ({ ...labels, state }),
  );
  return [
    byState(
      'upstream_breaker_state',
      "1 for the breaker's present state.",
      ({ breaker, state }) => breaker.state === state,
    ),
    byProvider(
      'upstream_breaker_forced',
      '1 while an operator forces the breaker.',
      ({ breaker }) => breaker.mode !== 'automatic',
    ),
    byProvider(
      'upstream_bulkhead_limit',
      "This replica's share of the slots.",
      ({ bulkhead }) => bulkhead.limit,
    ),
    byProvider('upstream_bulkhead_in_use', 'Slots in use.', ({ bulkhead }) => bulkhead.inUse),
    byProvider('upstream_bulkhead_waiting', 'Calls waiting for a slot.', ({ bulkhead }) => bulkhead.waiting),
    byTenants('upstream_tenants_active', 'Tenants that have called lately.', ({ active }) => active),
    byTenants(
      'upstream_tenants_in_trouble',
      'Tenants whose calls fail or are limited.',
      ({ inTrouble }) => inTrouble,
    ),
    byUpstream(
      'upstream_retry_budget',
      'Retries that the budget still allows.',
      ({ retryBudget: { allowed, used } }) => Math.max(allowed - used, 0),
    ),
  ];
}

function ofWorkflows(workflows: DurableStatus): GaugeReading[] {
  const { queues, schedules, sagaTotals } = workflows;
  const byTask = gaugesFor(queues, ({ task }) => ({ task }));
  const bySchedule = gaugesFor(schedules, ({ name }) => ({ schedule: name }));
  const byWorkflow = gaugesFor(sagaTotals, ({ name, version }) => ({ saga: name, version }));
  const byStatus = gaugesFor(
    sagaTotals.flatMap((totals) =>
      (['pending', 'parked', 'resting'] as const).map((status) => ({ ...totals, status })),
    ),
    ({ name, version, status }) => ({ saga: name, version, status }),
  );
  const definitions = [
    ...sagaTotals.map(({ name, version }) => ({ kind: 'workflow', name, version, count: 0 })),
    ...queues.map(({ task }) => ({ kind: 'task', name: task, version: 1, count: 0 })),
    ...workflows.stranded,
  ];
  const byDefinition = gaugesFor(
    [...new Map(definitions.map((each) => [`${each.kind} ${each.name} ${each.version}`, each])).values()],
    ({ kind, name, version }) => ({ kind, name, version }),
  );
  const overall = gaugesFor([workflows]);
  return [
    byTask('task_backlog', 'Tasks waiting to run, at all replicas.', ({ backlog }) => backlog),
    byTask('task_oldest_due_seconds', 'How long the oldest task has been due.', ({ lagMs }) => lagMs / 1000),
    byTask(
      'task_dead_letters',
      'Tasks that gave up, and wait for an operator.',
      ({ deadLetters }) => deadLetters,
    ),
    bySchedule(
      'schedule_last_run_failed',
      '1 if the last run failed.',
      ({ lastRun }) => typeof lastRun?.problem === 'string',
    ),
    byStatus(
      'sagas_unsettled',
      'Runs of workflows that are pending, parked or resting, at all replicas.',
      (totals) => totals[totals.status],
    ),
    byWorkflow(
      'saga_oldest_seconds',
      'The age of the oldest unsettled workflow.',
      ({ oldestMs }) => oldestMs / 1000,
    ),
    byDefinition(
      'runs_stranded',
      'Runs that no live replica has the code to continue.',
      ({ count }) => count,
    ),
    overall('work_held', '1 while stored work is held, as the database may be a copy.', ({ hold }) => !!hold),
    overall(
      'writes_in_doubt',
      'Writes of runs whose outcome is unknown.',
      ({ writesInDoubt }) => writesInDoubt,
    ),
    overall(
      'reconciliation_open_findings',
      'Mismatches that wait for an operator.',
      ({ openFindings }) => openFindings,
    ),
  ];
}
