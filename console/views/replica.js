/** @import { Overview } from '../../src/admin/api.ts' */
import { h } from '../dom.js';
import { amount } from '../format.js';
import { badge, meter, note, nothing, panel } from '../widgets/basics.js';
import { chart, trafficCharts } from '../widgets/chart.js';

/** @param {Overview} status */
export function requests({ gateway, fleet, history }) {
  const names = fleet.replicas.map(({ name, self, late }) =>
    h(`span.key.${late ? 'warn' : 'good'}`, {}, h('code', {}, name), self && ' (this one)', late && ', late'),
  );
  const shared = fleet.frozen ? 'Heartbeats fail, so shares are frozen among' : 'Limits are shared by';
  return panel(
    'Requests',
    gateway && `${gateway.inFlight} in flight, ${gateway.waiting} in line`,
    trafficCharts(history.requests, 'Requests'),
    h('div.row.replicas', {}, note(shared), names),
  );
}

/** @param {Overview} status */
export function database({ database: state, history }) {
  if (!state) return undefined;
  const { embedded, pools, reachable } = state;
  if (!reachable) {
    const says = 'This replica cannot connect to it, and keeps trying. Whatever needs it fails or waits.';
    return panel('Database', badge('bad', 'unreachable'), nothing(says));
  }
  const { seconds, recently } = history.database;
  /** @param {string} label @param {'ok' | 'refused' | 'failed'} result @param {string} tone */
  const rateOf = (label, result, tone) =>
    chart(label, `${amount(recently[result])}/s`, [
      { tone, values: seconds.map((second) => second[result]) },
    ]);
  return panel(
    'Database',
    embedded ? 'Embedded' : 'PostgreSQL',
    h(
      'div.charts',
      {},
      rateOf('Batches', 'ok', 'accent'),
      rateOf('Conflicts', 'refused', 'warn'),
      rateOf('Busy', 'failed', 'bad'),
    ),
    h(
      'div.row.gauges',
      {},
      pool("Requests' pool", pools.requests),
      !embedded && pool('Background pool', pools.background),
    ),
  );
}

/** @param {string} label @param {{ size: number, inUse: number, waiting: number }} pool */
function pool(label, { size, inUse, waiting }) {
  const text = `${inUse} / ${size}${waiting > 0 ? ` +${waiting}` : ''}`;
  return meter(label, { value: inUse, max: size, text, tone: waiting > 0 ? 'warn' : 'accent' });
}
