import { acting } from '../act.js';
import { h } from '../dom.js';
import { duration, fromNow } from '../format.js';
import { badge, button, fold, nothing, panel, table } from '../widgets/basics.js';

const FINDING_TONES = { open: 'bad', repaired: 'good', resolved: 'good', dismissed: 'plain' };

export function schedules(workflows) {
  const rows = workflows.schedules.map(({ name, timing, running, nextRunAt, lastRun }) => [
    name,
    h('b', {}, name),
    timing.replace(/^fixed(Delay|Rate) (\d+) ms$/, (_, kind, ms) =>
      kind === 'Rate' ? `every ${duration(ms)}` : `${duration(ms)} after each run`,
    ),
    lastRun ? `${fromNow(lastRun.at)}, for ${duration(lastRun.durationMs)}` : 'never',
    lastRun &&
      (lastRun.problem === null ? badge('good', 'done') : h('span', { class: 'problem' }, lastRun.problem)),
    running ? badge('accent', 'running') : nextRunAt && fromNow(nextRunAt),
    button('Run now', acting('run-schedule', { name }, { done: `${name} is starting.` })),
  ]);
  return panel(
    'Schedules',
    undefined,
    table(['Schedule', 'Timing', 'Last run', 'Result', 'Next run', ''], rows),
  );
}

export function findings({ findings: all, openFindings, marks: [latest] }) {
  return panel(
    'Reconciliation',
    [`${openFindings} open`, latest && `; last ran ${fromNow(latest.lastRunAt)}`],
    all.length > 0
      ? h('div', { class: 'scrolls' }, all.map(finding))
      : nothing('No mismatch has been found.'),
  );
}

function finding({ id, reconciliation, provider, reference, problem, status, at }) {
  const question = {
    title: 'Dismiss this finding?',
    consequence: 'It stops counting as open. Nothing is repaired.',
    yes: 'Dismiss',
  };
  return fold(
    id,
    [
      badge(FINDING_TONES[status], status),
      h('b', {}, reconciliation),
      h('span', { class: 'grows' }, problem),
      h('span', { class: 'note' }, fromNow(at)),
    ],
    h('p', { class: 'note' }, 'Reference ', h('code', {}, reference), ` at ${provider}`),
    h('p', {}, problem),
    status === 'open' &&
      h(
        'div',
        { class: 'buttons' },
        button('Dismiss', acting('dismiss-finding', { id }, { question, done: 'The finding is dismissed.' })),
      ),
  );
}
