/** @import { Second, TrafficSeries } from '../../src/admin/api.ts' */
import { h } from '../dom.js';
import { amount, duration } from '../format.js';

const HEIGHT = 100;
const HEADROOM = 1.1;

/** Rate, errors and latency, side by side. @param {TrafficSeries} traffic @param {string} noun */
export function trafficCharts({ seconds, recently: { rate, errorShare, p95Ms } }, noun) {
  /** @param {Second} second */
  const total = ({ ok, failed, refused }) => ok + failed + refused;
  /** @type {(count: (second: Second) => number) => (second: Second) => number} */
  const ofAll = (count) => (second) => total(second) && (100 * count(second)) / total(second);
  return h(
    'div.charts',
    {},
    chart(noun, `${amount(rate)}/s`, [{ tone: 'accent', values: seconds.map(total) }]),
    chart(
      'Errors',
      rate > 0 ? `${Math.round(errorShare * 100)}%` : '–',
      [
        { tone: 'warn', values: seconds.map(ofAll(({ failed, refused }) => failed + refused)) },
        { tone: 'bad', values: seconds.map(ofAll(({ failed }) => failed)) },
      ],
      { top: 100, unit: (value) => `${value}%` },
    ),
    chart(
      'Latency p95',
      p95Ms === undefined ? '–' : duration(p95Ms),
      [{ tone: 'cool', values: seconds.map((second) => second.p95Ms ?? 0) }],
      { unit: duration },
    ),
  );
}

/**
 * A point for each second. Later series are drawn over earlier ones.
 * @param {string} label @param {string} current @param {{ tone: string, values: number[] }[]} series
 * @param {{ top?: number, unit?: (value: number) => string }} scale
 */
export function chart(
  label,
  current,
  series,
  { top = Math.max(...series.flatMap(({ values }) => values)), unit = amount } = {},
) {
  const width = Math.max(...series.map(({ values }) => values.length)) - 1;
  const drawn = series.filter(({ values }) => values.some(Boolean));
  /** @param {number} value */
  const y = (value) => (HEIGHT - (value / (top * HEADROOM)) * HEIGHT).toFixed(1);
  const paths = drawn.map(({ tone, values }) => {
    const points = values.map((value, x) => `${x},${y(value)}`);
    // The line has a gap where there was no traffic, so that a quiet minute isn't drawn as a red line.
    const line = points
      .map((point, x) => (x > 0 && (values[x] || values[x - 1]) ? 'L' : 'M') + point)
      .join('');
    return [
      h(`path.area.${tone}`, { d: `M${points.join('L')}V${HEIGHT}H0Z` }),
      h(`path.line.${tone}`, { d: line }),
    ];
  });
  return h(
    'figure',
    {},
    h('figcaption', {}, h('span', {}, label), h('b', {}, current)),
    h('small', {}, drawn.length > 0 && unit(top)),
    h(
      'svg',
      { viewBox: `0 0 ${width} ${HEIGHT}`, preserveAspectRatio: 'none', 'aria-hidden': 'true' },
      paths,
    ),
  );
}
