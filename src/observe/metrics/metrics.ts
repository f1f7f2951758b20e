import { collectDefaultMetrics, Gauge, Registry } from 'prom-client';
import type { Events } from '../../core/events/events.ts';
import { measureDatabase } from './database-metrics.ts';
import { Instruments, METRIC_PREFIX } from './instruments.ts';
import { measureRequests } from './request-metrics.ts';
import { measureSubscriptions } from './subscription-metrics.ts';
import { measureUpstreams } from './upstream-metrics.ts';
import { measureWorkflows } from './workflow-metrics.ts';

export type Labels = Readonly<Record<string, string | number>>;

/** A gauge's present values. A gauge without values is reported with no sample, rather than as zero. */
export interface GaugeReading {
  readonly name: string;
  readonly help: string;
  readonly values: readonly { readonly labels: Labels; readonly value: number }[];
}

/** One application's metrics. */
export class Metrics {
  readonly #registry = new Registry();
  #processRegistry: Registry | undefined;

  constructor(events: Events, upstreams: readonly string[]) {
    const instruments = new Instruments(this.#registry);
    measureRequests(events, instruments);
    measureSubscriptions(events, instruments);
    measureUpstreams(events, instruments, upstreams);
    measureDatabase(events, instruments);
    measureWorkflows(events, instruments);
  }

  /** Returns all metrics in Prometheus's text format, including the `gauges` that the caller has just read. */
  scrape(gauges: readonly GaugeReading[]): Promise<string> {
    // Process metrics install observers that can't be removed, so they start only once somebody scrapes.
    this.#processRegistry ??= collectProcessMetrics();
    const registry = Registry.merge([this.#processRegistry, this.#registry]);
    for (const { name, help, values } of gauges) {
      const labelNames = Object.keys(values[0]?.labels ?? {});
      const gauge = new Gauge({ name: METRIC_PREFIX + name, help, labelNames, registers: [registry] });
      // A gauge without labels starts with a sample of zero.
      gauge.remove({});
      for (const { labels, value } of values) gauge.set(labels, value);
    }
    return registry.metrics();
  }
}

function collectProcessMetrics(): Registry {
  const register = new Registry();
  collectDefaultMetrics({ register });
  // These gauges are named like counters, which promtool objects to.
  for (const what of ['handles', 'requests', 'resources'])
    register.removeSingleMetric(`nodejs_active_${what}_total`);
  return register;
}
