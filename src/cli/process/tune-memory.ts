import {
  constants,
  type NodeGCPerformanceDetail,
  type PerformanceEntry,
  PerformanceObserver,
} from 'node:perf_hooks';
import { getHeapStatistics, setFlagsFromString } from 'node:v8';

/** How far the heap may grow beyond its live contents before the next full collection. */
const GROWTH_PERCENT = { usual: 30, relaxed: 120 };
/** Full collections of a heap this large, and this close together, take a large share of the CPU. */
const COSTLY = { heapBytes: 128 * 2 ** 20, apartMs: 3_000 };
const RELAXED_MS = 15_000;

type Collection = PerformanceEntry & { readonly detail: NodeGCPerformanceDetail };

/** Tunes V8's garbage collector for a busy server. The flags affect only speed and memory, never results. */
export function tuneMemory(): void {
  limitHeapGrowth();
  // Requests that wait for one batch look long-lived, and V8 would then allocate all later ones in the old generation.
  setFlagsFromString('--no-allocation-site-pretenuring');
  // V8's idle collections discard optimized code, which the next burst of requests must then compile again.
  setFlagsFromString('--memory-reducer-gc-count=0');
}

/**
 * On a machine with much memory, V8 lets the heap grow to several times its live contents. The limit on that is relaxed
 * while it costs much CPU, as when thousands of subscribers each keep a little from one event until the next.
 */
function limitHeapGrowth(): void {
  const allow = (percent: number): void => setFlagsFromString(`--heap-growing-percent=${percent}`);
  const tighten = setTimeout(allow, RELAXED_MS, GROWTH_PERCENT.usual).unref();
  allow(GROWTH_PERCENT.usual);

  let lastAt = -Infinity;
  new PerformanceObserver((collections) => {
    for (const { detail, startTime } of collections.getEntries() as Collection[]) {
      if (detail.kind !== constants.NODE_PERFORMANCE_GC_MAJOR) continue;
      const isFrequent = startTime - lastAt < COSTLY.apartMs;
      lastAt = startTime;
      if (!isFrequent || getHeapStatistics().used_heap_size < COSTLY.heapBytes) continue;
      allow(GROWTH_PERCENT.relaxed);
      tighten.refresh();
    }
  }).observe({ type: 'gc' });
}
