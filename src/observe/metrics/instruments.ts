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
    const series = new SeriesSet(labelNames);
    const counter = new Counter<string>({
      name: METRIC_PREFIX + name,
      help,
      labelNames,
      registers: [this.#registry],
      // prom-client checks and hashes the labels at every call, so it is told of the counts only at a scrape.
      collect() {
        for (const each of series.all) {
          counter.inc(each.labels, each.uncollected);
          each.uncollected = 0;
        }
      },
    });
    return (values, amount = 1) => void (series.of(values).uncollected += amount);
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
    const series = new SeriesSet(labelNames);
    return (values, value) => histogram.observe(series.of(values).labels, value);
  }
}

interface Series {
  readonly labels: Record<string, string>;
  /** What a counter has gained since the last scrape. */
  uncollected: number;
}

/** A tree with one level for each label, so that finding a series builds no key. */
interface Branch {
  readonly children: Map<string, Branch>;
  series?: Series;
}

/** The series of one metric. Past the limit, all new combinations of label values share one. */
class SeriesSet {
  readonly all: Series[] = [];
  readonly #names: readonly string[];
  readonly #root: Branch = { children: new Map() };

  constructor(names: readonly string[]) {
    this.#names = names;
  }

  of(values: readonly string[]): Series {
    let branch: Branch | undefined = this.#root;
    for (const value of values) branch = branch?.children.get(value);
    return branch?.series ?? this.#add(this.all.length < MAX_SERIES ? values : values.map(() => OVERFLOW));
  }

  #add(values: readonly string[]): Series {
    let branch = this.#root;
    for (const value of values) {
      if (!branch.children.has(value)) branch.children.set(value, { children: new Map() });
      branch = branch.children.get(value)!;
    }
    if (branch.series) return branch.series;
    const labels = Object.fromEntries(this.#names.map((name, index) => [name, values[index]!]));
    this.all.push((branch.series = { labels, uncollected: 0 }));
    return branch.series;
  }
}
