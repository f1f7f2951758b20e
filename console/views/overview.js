/** @import { Notice, Overview, Tile } from '../../src/admin/api.ts' */
/** @import { Content } from '../dom.js' */
import { actionHandler } from '../actions.js';
import { h } from '../dom.js';
import { showSection, toOverview } from '../route.js';
import { because, button, note } from '../widgets/basics.js';
import { database, requests } from './replica.js';
import { unknownWrites } from './unknown-writes.js';
import { reconciliations, schedules } from './routines.js';
import { searchBox } from './runs.js';
import { queues } from './tasks.js';
import { upstreams } from './upstreams.js';
import { workflows } from './workflows.js';

/** @param {Overview} status */
export function overview(status) {
  const { workflows: work, reconciled, demoTraffic } = status;
  document.title = 'Breakwater';
  const lately = [
    note('The last two minutes at this replica'),
    h('span.key.bad', {}, 'failed'),
    h('span.key.warn', {}, 'refused by a guard'),
  ];
  const everywhere = note('All replicas');
  return [
    (status.database || demoTraffic) &&
      h('div.tools', {}, status.database && searchBox(), demoTraffic && demoButton(demoTraffic)),
    status.notices.map(notice),
    h('div.tiles', { 'data-key': 'tiles' }, status.tiles.map(tile)),
    status.upstreams.length > 0 &&
      section('upstreams', 'Upstreams', lately, [upstreams(status), unknownWrites(status.requestDoubts)]),
    work &&
      reconciled &&
      section('money', 'Workflows and ledgers', everywhere, [
        workflows(work, status),
        reconciliations(work, status.schedules, reconciled),
      ]),
    work &&
      section('work', 'Background work', note('All replicas'), [
        queues(work, status),
        schedules(status.schedules),
      ]),
    section('gateway', 'This replica', note('The last two minutes'), [requests(status), database(status)]),
  ];
}

/** @param {Notice} notice */
function notice({ subject, tone, says }) {
  const question = {
    title: 'Is this the live database?',
    consequence:
      'Its stored runs, tasks and schedules go on. They look their writes up before they send them.',
    warning:
      'If this is a copy, or the original is still in use, both will pay and cancel for the same orders.',
    yes: 'Confirm as live',
  };
  return h(
    `div.callout.notice.${tone}`,
    { 'data-key': subject },
    h('p', {}, says),
    subject === 'hold' && button('Confirm as live', actionHandler('confirm-live', {}, question)),
  );
}

/** @param {Tile} tile */
function tile({ subject, tone, headline, detail, cause }) {
  const href = toOverview(subject.toLowerCase());
  // A link to the present address changes nothing by itself.
  const onclick = () => {
    if (href === location.hash) showSection(subject.toLowerCase());
  };
  return h(
    `a.card.tile.${tone}`,
    { href, onclick, 'data-key': subject },
    h('span.subject', {}, subject),
    h('strong', {}, headline),
    h('p', {}, detail),
    because(cause),
  );
}

/** @param {string} id @param {string} title @param {Content} aside @param {Content} content */
function section(id, title, aside, content) {
  return h(
    'section',
    { id, 'data-key': id, tabindex: -1 },
    h('header', {}, h('h2', {}, title), h('span.legend', {}, aside)),
    h('div.grid', {}, content),
  );
}

/** @param {{ running: boolean }} traffic */
function demoButton({ running }) {
  const onclick = actionHandler('set-demo-traffic', { running: !running });
  return h(running ? 'button' : 'button.primary', { onclick }, `${running ? 'Stop' : 'Start'} demo traffic`);
}
