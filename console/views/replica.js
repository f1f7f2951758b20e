import { h } from '../dom.js';
import { amount } from '../format.js';
import { recently } from '../traffic.js';
import { meter, panel } from '../widgets/basics.js';
import { chart, trafficCharts } from '../widgets/chart.js';

export function requests({ gateway, fleet, history }) {
  const names = fleet.replicas.map(({ name, self, late }) =>
    h('span', { class: `key ${late ? 'warn' : 'good'}` }, h('code', {}, name), self && ' (this one)'),
  );
  return panel(
    'Requests',
    gateway && `${gateway.inFlight} in flight, ${gateway.waiting} in line`,
    trafficCharts(history.requests, 'Requests'),
    h('div', { class: 'provider replicas' }, h('span', { class: 'note' }, 'Limits are shared by'), names),
  );
}

export function database({ database: { embedded, pools }, history }) {
  const rates = recently(history.database);
  const rateOf = (label, result, tone) =>
    chart(label, `${amount(rates[result])}/s`, [
      { tone, values: history.database.map((second) => second[result]) },
    ]);
  return panel(
    'Database',
    embedded ? 'Embedded' : 'PostgreSQL',
    h(
      'div',
      { class: 'charts' },
      rateOf('Batches', 'ok', 'accent'),
      rateOf('Conflicts', 'refused', 'warn'),
      rateOf('Busy', 'failed', 'bad'),
    ),
    h(
      'div',
      { class: 'provider gauges' },
      pool("Requests' pool", pools.requests),
      !embedded && pool('Background pool', pools.background),
    ),
  );
}

function pool(label, { size, inUse, waiting }) {
  const text = `${inUse} / ${size}${waiting > 0 ? ` +${waiting}` : ''}`;
  return meter(label, { value: inUse, max: size, text, tone: waiting > 0 ? 'warn' : 'accent' });
}
