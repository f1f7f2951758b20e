import type { Metric, Registry } from 'prom-client';
import type { Events } from '../../core/events/events.ts';
import { measureDatabase } from './database-metrics.ts';
import { Instruments, type MetricFamily } from './instruments.ts';
import { measureRequests } from './request-metrics.ts';
import { measureSubscriptions } from './subscription-metrics.ts';
import { measureUpstreams } from './upstream-metrics.ts';
import { measureWorkflows } from './workflow-metrics.ts';

const PREFIX = 'breakwater_';

/** One application's metrics. prom-client is loaded by the first scrape, and only writes them out. */
export class Metrics {
  readonly #instruments = new Instruments();
  #ofProcess: Registry | undefined;

  constructor(events: Events, upstreams: readonly string[]) {
    measureRequests(events, this.#instruments);
    measureSubscriptions(events, this.#instruments);
    measureUpstreams(events, this.#instruments, upstreams);
    measureDatabase(events, this.#instruments);
    measureWorkflows(events, this.#instruments);
  }

  /** Returns all metrics in Prometheus's text format, including the `gauges` that the caller has just read. */
  async scrape(gauges: readonly MetricFamily[]): Promise<string> {
    const { default: client } = await import('prom-client');
    if (!this.#ofProcess) {
      this.#ofProcess = new client.Registry();
      client.collectDefaultMetrics({ register: this.#ofProcess });
      // These gauges are named like counters, which promtool objects to.
      for (const what of ['handles', 'requests', 'resources']) {
        this.#ofProcess.removeSingleMetric(`nodejs_active_${what}_total`);
      }
    }
    const registry = client.Registry.merge([this.#ofProcess]);
    for (const family of [...this.#instruments.collect(), ...gauges])
      registry.registerMetric(asMetric(family));
    return registry.metrics();
  }
}

/** Wraps our own numbers as a prom-client metric. This relies on a registry using only a metric's `name` and `get`. */
function asMetric(family: MetricFamily): Metric {
  const name = PREFIX + family.name;
  const values = family.values.map((sample) => ({
    ...sample,
    metricName: PREFIX + (sample.metricName ?? family.name),
  }));
  return { name, get: () => ({ ...family, name, values }) } as unknown as Metric;
}
