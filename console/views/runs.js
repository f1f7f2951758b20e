/** @import { Overview, RunFilter } from '../../src/admin/api.ts' */
/** @import { Poller } from '../poller.js' */
import { confirmAction, showToast } from '../actions.js';
import { read, Refusal, send } from '../api.js';
import { h } from '../dom.js';
import { counted } from '../format.js';
import { toRuns } from '../route.js';
import { button, link, nothing, panel } from '../widgets/basics.js';
import {
  choiceFilter,
  filterForm,
  pageLinks,
  SEARCH_FIELD,
  searching,
  textFilter,
} from '../widgets/filters.js';
import { runRow } from '../widgets/run-row.js';

/** @type {Record<NonNullable<RunFilter['kind']>, string>} */
const KINDS = {
  workflow: 'Workflows',
  task: 'Tasks',
  webhook: 'Webhooks',
  schedule: 'Schedules',
  request: 'Keyed requests',
};

/** @type {Record<NonNullable<RunFilter['status']>, string>} */
const STATUSES = {
  pending: 'Pending',
  unsettled: 'Unsettled',
  resting: 'Resting',
  'in-doubt': 'In doubt',
  declined: 'Declined by a replica',
  parked: 'Parked',
  dead: 'Dead letter',
  done: 'Done',
  undone: 'Undone',
};

export function searchBox() {
  const field = { ...SEARCH_FIELD, name: 'id', 'aria-label': 'Id', placeholder: 'Find a run by its id' };
  const form = { role: 'search', onsubmit: searching(toRuns) };
  return h('form.search', form, h('input', field), h('button', {}, 'Search'));
}

/** @param {Record<string, string>} query @param {Poller<'runs'>} poller @param {Overview | undefined} status */
export function runsPage(query, { value, refusal }, status) {
  const { after: _, ...filter } = query;
  const title = filter.status === 'dead' ? 'Dead letters' : 'Runs';
  document.title = `${title} · Breakwater`;
  const hasLetters = value?.runs.some(({ kind, status }) => kind === 'task' && status === 'parked');
  const none =
    'No run matches. A workflow is kept for 7 days after its end, and a task only until it is done.';
  return [
    filters(filter, status),
    panel(
      title,
      'Newest first',
      hasLetters &&
        ['dead', 'parked', undefined].includes(filter.status) &&
        h(
          'div.row.buttons',
          { 'data-key': 'all' },
          button('Retry all dead letters', () => forAll('retry', filter)),
          button('Discard all dead letters', () => forAll('discard', filter)),
        ),
      value?.runs.map(runRow),
      value && value.hidden > 0
        ? hiddenRuns(value.hidden, filter.id)
        : !value?.runs.length && nothing(value ? none : (refusal?.message ?? 'Searching…')),
      pageLinks(toRuns, query, value?.next),
    ),
  ];
}

/** @param {number} count @param {string | undefined} id */
function hiddenRuns(count, id) {
  const says = `The other filters hide ${counted(count, 'run')} with this id. `;
  return nothing(h('span', {}, says, link(toRuns({ id }), 'Search by the id alone')));
}

/** @param {Record<string, string>} filter @param {Overview | undefined} status */
function filters(filter, status) {
  const { sagaTotals = [], queues = [], schedules = [] } = status?.workflows ?? {};
  const names = new Set(
    [...sagaTotals, ...schedules].map(({ name }) => name).concat(queues.map(({ task }) => task)),
  );
  return filterForm(
    toRuns,
    filter,
    textFilter('Id', 'id', filter.id, { placeholder: "An order's id, or a UUID" }),
    choiceFilter('Kind', 'kind', filter.kind, { '': 'Any', ...KINDS }),
    textFilter('Name', 'name', filter.name, { list: 'names' }),
    choiceFilter('Status', 'status', filter.status, { '': 'Any', ...STATUSES }),
    textFilter('Tenant', 'tenant', filter.tenant),
    h(
      'datalist',
      { id: 'names' },
      [...names].map((value) => h('option', { value })),
    ),
  );
}

/**
 * Retries or discards the matching dead letters on all pages, except those that died after they were counted.
 * @param {'retry' | 'discard'} verb @param {RunFilter} filter
 */
async function forAll(verb, { id, kind, name, tenant }) {
  const filter = {
    id: id || undefined,
    kind: kind || undefined,
    name: name || undefined,
    tenant: tenant || undefined,
  };
  const letters = await read('dead-letters', filter);
  if (letters instanceof Refusal) return showToast(letters);
  const { count, inDoubt, asOf } = letters;
  const given = Object.entries(filter).flatMap(([field, value]) => (value ? `${field} ${value}` : []));
  const which =
    given.length > 0 ? `All those with ${given.join(', ')}` : 'All of them, of every task and tenant,';
  const [label, will, doubt, done] =
    verb === 'retry'
      ? [
          'Retry',
          'are queued again',
          'It is sent again only if it is idempotent, so these may die again at once.',
          'queued again',
        ]
      : ['Discard', 'will never run', 'The only record of it is deleted too.', 'discarded'];
  const question = {
    title: `${label} ${counted(count, 'dead letter')}?`,
    consequence: `${which} ${will}. Those that die from now on are left alone.`,
    warning: inDoubt > 0 && `${inDoubt} of them made a write of unknown outcome. ${doubt}`,
    yes: `${label} ${count}`,
  };
  const answer = await confirmAction(question);
  if (!answer) return;
  for (let total = 0, after; ;) {
    const outcome = await send(`${verb}-dead-letters`, { ...filter, ...answer, asOf, after });
    if (outcome instanceof Refusal) return showToast(outcome);
    total += outcome.count;
    const sofar = `${counted(total, 'dead letter')} ${done}`;
    if (outcome.next === null) {
      const rest = total < count ? ` The other ${count - total} had been dealt with meanwhile.` : '';
      return showToast({ tone: total < count ? 'warn' : 'good', message: `${sofar}.${rest}` });
    }
    showToast({ tone: 'plain', message: `${sofar} so far…` });
    after = /** @type {string} */ (outcome.next);
  }
}
