/** @import { FindingPage, FindingStatus, Overview, Tone } from '../../src/admin/api.ts' */
/** @import { Poller } from '../poller.js' */
import { actionHandler, showToast } from '../actions.js';
import { h } from '../dom.js';
import { counted, fromNow } from '../format.js';
import { toFindings, toRuns } from '../route.js';
import { badge, button, link, note, nothing, panel } from '../widgets/basics.js';
import { choiceFilter, filterForm, pageLinks, textFilter } from '../widgets/filters.js';

/** @type {Record<FindingStatus['status'], Tone>} */
const TONES = { open: 'bad', repaired: 'good', resolved: 'good', dismissed: 'plain' };

/** @type {Record<FindingStatus['status'], string>} */
const STATUSES = { open: 'Open', repaired: 'Repaired', resolved: 'Resolved', dismissed: 'Dismissed' };

/** @param {Record<string, string>} query @param {Poller<'findings'>} poller @param {Overview | undefined} status */
export function findingsPage(query, { value, refusal }, status) {
  const { after: _, ...filter } = query;
  document.title = 'Findings · Breakwater';
  const names = status?.schedules.flatMap(({ name, reconciles }) => (reconciles ? name : [])) ?? [];
  const reconciliations = [...names, filter.reconciliation || []].flat().map((name) => [name, name]);
  return [
    filterForm(
      toFindings,
      filter,
      textFilter('Text', 'search', filter.search, { placeholder: 'A reference, a problem or a provider' }),
      choiceFilter('Reconciliation', 'reconciliation', filter.reconciliation, {
        '': 'Any',
        ...Object.fromEntries(reconciliations),
      }),
      choiceFilter('Status', 'status', filter.status, STATUSES),
    ),
    panel(
      'Findings',
      [value && value.open > 0 && `${value.open.toLocaleString('en')} open. `, 'Newest first'],
      value && value.open > 0 && dismissButtons(filter, value),
      value?.findings.map((finding) => findingRow(finding, true)),
      !value?.findings.length && nothing(value ? 'No finding matches.' : (refusal?.message ?? 'Searching…')),
      pageLinks(toFindings, query, value?.next),
    ),
  ];
}

/**
 * Both buttons spare the findings that have appeared or changed since the page was drawn.
 * @param {Record<string, string>} filter @param {FindingPage} page
 */
function dismissButtons({ search, reconciliation }, { open, asOf }) {
  /** @param {number} count @param {string} which @param {object} chosen */
  const dismiss = (count, which, chosen) => {
    const question = {
      title: `Dismiss ${counted(count, 'finding')}?`,
      consequence: `${which} stop counting as open. Nothing is repaired.`,
      yes: `Dismiss ${count}`,
    };
    return actionHandler('dismiss-findings', { ...chosen, asOf }, question)();
  };
  const dismissTicked = () => {
    const ids = [...document.querySelectorAll('[name=finding]:checked')].map((box) =>
      box.getAttribute('value'),
    );
    if (ids.length === 0) return showToast({ tone: 'plain', message: 'Tick the findings to dismiss first.' });
    return dismiss(ids.length, 'The ticked ones', { ids });
  };
  const filter = { search: search || undefined, reconciliation: reconciliation || undefined };
  const which =
    search || reconciliation ? 'All that match the search, on every page,' : 'All of them, on every page,';
  return h(
    'div.row.buttons',
    { 'data-key': 'dismiss' },
    button('Dismiss ticked', dismissTicked),
    button('Dismiss all that match', () => dismiss(open, which, filter)),
  );
}

/** @param {FindingStatus} finding */
export function findingRow(
  { id, reconciliation, provider, reference, problem, status, at },
  mayTick = false,
) {
  const question = {
    title: 'Dismiss this finding?',
    consequence: 'It stops counting as open. Nothing is repaired.',
    yes: 'Dismiss',
  };
  const isOpen = status === 'open';
  const box = { type: 'checkbox', name: 'finding', value: id, 'aria-label': `Tick ${reference}` };
  // The key holds the time, so that a finding which changes loses its tick.
  return h(
    'div.row',
    { 'data-key': id + at },
    h(
      'p.title',
      {},
      isOpen && mayTick && h('label.tick', {}, h('input', box)),
      badge(TONES[status], status),
      link(toRuns({ id: reference }), h('code', {}, reference)),
      isOpen && button('Dismiss', actionHandler('dismiss-finding', { id, problem }, question)),
    ),
    h('p', {}, problem),
    note(`${reconciliation} at ${provider}, ${fromNow(at)}`),
  );
}
