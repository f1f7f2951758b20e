export interface Sample {
  readonly labels: Readonly<Record<string, string | number>>;
  readonly value: number;
  /** Set for the parts of a histogram, such as `…_bucket`. */
  readonly metricName?: string;
}

export interface MetricFamily {
  readonly name: string;
  readonly help: string;
  readonly type: 'counter' | 'gauge' | 'histogram';
  readonly values: readonly Sample[];
}

/** Label values come from the project's code and settings, but an application can invent any number of error codes. */
const MOST_SERIES = 5_000;
const OVERFLOW = 'other';

interface Branch<Cell> {
  readonly next: Map<string, Branch<Cell>>;
  cell?: Cell;
}

/**
 * Holds a cell for each combination of label values, in a trie with one map look-up for each label. prom-client instead
 * builds a string key from an object for every observation, which is several times slower.
 */
class Series<Cell> {
  readonly all: { readonly labels: Sample['labels']; readonly cell: Cell }[] = [];
  readonly #root: Branch<Cell> = { next: new Map() };
  readonly #names: readonly string[];
  readonly #createCell: () => Cell;

  constructor(names: readonly string[], createCell: () => Cell) {
    this.#names = names;
    this.#createCell = createCell;
    if (names.length === 0) this.at([]);
  }

  at(values: readonly string[]): Cell {
    let branch: Branch<Cell> | undefined = this.#root;
    for (const value of values) branch = branch?.next.get(value);
    return branch?.cell ?? this.#add(this.all.length < MOST_SERIES ? values : values.map(() => OVERFLOW));
  }

  #add(values: readonly string[]): Cell {
    let branch = this.#root;
    for (const value of values) {
      if (!branch.next.has(value)) branch.next.set(value, { next: new Map() });
      branch = branch.next.get(value)!;
    }
    if (!branch.cell) {
      branch.cell = this.#createCell();
      const labels = Object.fromEntries(this.#names.map((name, index) => [name, values[index]!]));
      this.all.push({ labels, cell: branch.cell });
    }
    return branch.cell;
  }
}

type ValuesOf<Names extends readonly string[]> = { readonly [Index in keyof Names]: string };

/** One application's counters and histograms, as plain numbers until they are scraped. */
export class Instruments {
  readonly #families: (() => MetricFamily)[] = [];

  counter<const Names extends readonly string[]>(
    name: string,
    help: string,
    labelNames: Names,
  ): (labels: ValuesOf<Names>, amount?: number) => void {
    const series = new Series(labelNames, () => ({ value: 0 }));
    this.#families.push(() => {
      const values = series.all.map(({ labels, cell }) => ({ labels, value: cell.value }));
      return { name, help, type: 'counter', values };
    });
    return (labels, amount = 1) => void (series.at(labels).value += amount);
  }

  histogram<const Names extends readonly string[]>(
    name: string,
    help: string,
    labelNames: Names,
    bounds: readonly number[],
  ): (labels: ValuesOf<Names>, value: number) => void {
    const series = new Series(labelNames, () => ({ sum: 0, counts: new Float64Array(bounds.length + 1) }));
    this.#families.push(() => {
      const values = series.all.flatMap(({ labels, cell }) => {
        let count = 0;
        const buckets = [...bounds, '+Inf'].map((le, index) => {
          count += cell.counts[index]!;
          return { metricName: `${name}_bucket`, labels: { ...labels, le }, value: count };
        });
        return [
          ...buckets,
          { metricName: `${name}_sum`, labels, value: cell.sum },
          { metricName: `${name}_count`, labels, value: count },
        ];
      });
      return { name, help, type: 'histogram', values };
    });
    return (labels, value) => {
      const cell = series.at(labels);
      let index = 0;
      while (index < bounds.length && value > bounds[index]!) index += 1;
      cell.counts[index]! += 1;
      cell.sum += value;
    };
  }

  collect(): MetricFamily[] {
    return this.#families.map((collect) => collect());
  }
}
