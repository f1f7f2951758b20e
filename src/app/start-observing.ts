import { Events } from '../core/events/events.ts';
import { createRuntime, type Runtime } from '../core/runtime.ts';
import { noTracer } from '../core/tracer.ts';
import { logEvents } from '../observe/logs/log-events.ts';
import { type LogDestination, openLogger } from '../observe/logs/logger.ts';
import { Metrics } from '../observe/metrics/metrics.ts';
import { nameOf } from '../upstream/upstream.ts';
import type { Project } from './project/project.ts';
import type { Settings } from './settings.ts';
import type { Shutdown } from './shutdown.ts';

/** Makes the runtime with its logs, metrics and traces already listening, so that they miss nothing. */
export async function startObserving(
  project: Project,
  { logs, traces }: Settings,
  logTo: LogDestination | undefined,
  shutdown: Shutdown,
): Promise<{ runtime: Runtime; metrics: Metrics }> {
  const events = new Events();
  const tracing = traces && (await import('../observe/traces/tracing.ts')).startTracing(events, traces);
  shutdown.defer(() => tracing?.stop());
  const runtime = createRuntime({ events, tracer: tracing?.tracer ?? noTracer });
  logEvents(runtime, openLogger(runtime, logs, logTo));
  return { runtime, metrics: new Metrics(events, project.upstreams.map(nameOf)) };
}
