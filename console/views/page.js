import { acting } from '../act.js';
import { h } from '../dom.js';
import { counted } from '../format.js';
import { switchTheme } from '../theme.js';
import { badge } from '../widgets/basics.js';
import { database, requests } from './replica.js';
import { findings, schedules } from './routines.js';
import { sagas } from './sagas.js';
import { deadLetters, queues } from './tasks.js';
import { upstreams } from './upstreams.js';
import { verdicts } from './verdicts.js';

/** Without an answer from the replica, the last `status` stays on the page, dimmed. */
export function page(status, live) {
  const sections = status ? sectionsOf(status).filter(({ content }) => content) : [];
  return [
    h(
      'header',
      { class: 'bar' },
      brand(),
      h(
        'nav',
        {},
        sections.map(({ id, title }) => h('a', { href: `#${id}` }, title)),
      ),
      status && replicas(status.fleet),
      live ? badge('good', 'live') : badge('bad', 'no answer from this replica'),
      status?.demoTraffic && demoButton(status.demoTraffic),
      h('button', {
        class: 'theme',
        'data-key': 'theme',
        'aria-label': 'Switch between light and dark',
        onclick: switchTheme,
      }),
    ),
    status &&
      h(
        'main',
        { class: live ? undefined : 'stale', 'data-key': 'status' },
        verdicts(status),
        sections.map(({ id, title, note, content }) =>
          h(
            'section',
            { id, 'data-key': id },
            h('header', {}, h('h2', {}, title), note),
            h('div', { class: 'grid' }, content),
          ),
        ),
      ),
  ];
}

export function brand() {
  return h('h1', { class: 'brand' }, h('img', { src: 'logo.svg', alt: '' }), 'Breakwater');
}

function sectionsOf(status) {
  const { workflows } = status;
  const note = (...content) => h('span', { class: 'note' }, content);
  const legend = [
    h('span', { class: 'key bad' }, 'failed'),
    h('span', { class: 'key warn' }, 'refused by a guard'),
  ];
  return [
    {
      id: 'upstreams',
      title: 'Upstreams',
      note: note('The last two minutes at this replica', legend),
      content: status.upstreams.length > 0 && upstreams(status),
    },
    {
      id: 'money',
      title: 'Sagas and ledgers',
      note: note('All replicas'),
      content: workflows && [sagas(workflows), findings(workflows)],
    },
    {
      id: 'work',
      title: 'Background work',
      note: note('All replicas'),
      content: workflows && [queues(workflows), deadLetters(workflows), schedules(workflows)],
    },
    {
      id: 'replica',
      title: 'This replica',
      note: note('The last two minutes'),
      content: [requests(status), status.database && database(status)],
    },
  ];
}

function replicas({ replicas: all, frozen }) {
  const title = all
    .map(({ name, self, late }) => `${name}${self ? ' (this one)' : ''}${late ? ', late' : ''}`)
    .join('\n');
  return h(
    'span',
    { class: 'note', title, 'data-key': 'replicas' },
    counted(all.length, 'replica'),
    frozen && ', shares frozen',
  );
}

function demoButton({ running }) {
  const done = running ? 'Demo traffic stopped.' : 'Demo traffic is running. Now make an upstream fail.';
  const onclick = acting('set-demo-traffic', { running: !running }, { done });
  return h(
    'button',
    { class: running ? undefined : 'primary', onclick },
    `${running ? 'Stop' : 'Start'} demo traffic`,
  );
}
