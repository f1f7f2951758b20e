/** @import { ListedRun } from '../../src/admin/api.ts' */
import { h } from '../dom.js';
import { dateAndTime, fromNow } from '../format.js';
import { toRun } from '../route.js';
import { badge, note } from './basics.js';

/** @param {Pick<ListedRun, 'kind' | 'name'>} run */
export function kindOf({ kind, name }) {
  return kind === 'task' && name.startsWith('webhook.') ? 'webhook' : kind;
}

/** @param {ListedRun} run */
export function runRow(run) {
  const { id, reference, name, tenant, tone, label, headline, says, startedAt } = run;
  return h(
    'a.row.run',
    { href: toRun(id), 'data-key': id },
    badge(tone, label),
    h(
      'span.what',
      {},
      h('b', {}, name),
      ' ',
      note(kindOf(run), tenant && [' of ', h('bdi', {}, tenant.name ?? tenant.key)]),
    ),
    h('code.id', {}, reference),
    h('span.says', {}, headline && h('b', {}, headline), says),
    h('time.note', { datetime: startedAt, title: dateAndTime(startedAt) }, fromNow(startedAt)),
  );
}
