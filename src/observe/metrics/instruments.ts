import { Counter, Histogram, type Registry } from 'prom-client';

export const METRIC_PREFIX = 'breakwater_';

/** Label values come from the project's code and settings, but an application can invent any number of error codes. */
const MAX_SERIES = 5_000;
const OVERFLOW = 'other';

type ValuesOf<Names extends readonly string[]> = { readonly [Index in keyof Names]: string };

/** Creates counters and histograms in one registry, each with a bounded number of series. */
export class Instruments {
  readonly #registry: Registry;

  constructor(registry: Registry) {
    this.#registry = registry;
  }

  counter<const Names extends readonly string[]>(
    name: string,
    help: string,
    labelNames: Names,
  ): (labels: ValuesOf<Names>, amount?: number) => void {
    const registers = [this.#registry];
    const counter = new Counter<string>({ name: METRIC_PREFIX + name, help, labelNames, registers });
    const labelsOf = boundedLabels(labelNames);
    return (values, amount = 1) => counter.inc(labelsOf(values), amount);
  }

  histogram<const Names extends readonly string[]>(
    name: string,
    help: string,
    labelNames: Names,
    buckets: number[],
  ): (labels: ValuesOf<Names>, value: number) => void {
    const registers = [this.#registry];
    const histogram = new Histogram<string>({
      name: METRIC_PREFIX + name,
      help,
      labelNames,
      buckets,
      registers,
    });
    const labelsOf = boundedLabels(labelNames);
    return (values, value) => histogram.observe(labelsOf(values), value);
  }
}

/** Returns a function that pairs label values with their names. Past the limit, all new combinations share one series. */
function boundedLabels(names: readonly string[]): (values: readonly string[]) => Record<string, string> {
  const known = new Map<string, Record<string, string>>();
  const overflow = Object.fromEntries(names.map((name) => [name, OVERFLOW]));
  return (values) => {
    const key = values.join('\0');
    let labels = known.get(key);
    if (!labels && known.size < MAX_SERIES) {
      labels = Object.fromEntries(names.map((name, index) => [name, values[index]!]));
      known.set(key, labels);
    }
    return labels ?? overflow;
  };
}
