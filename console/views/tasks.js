import { acting } from '../act.js';
import { h } from '../dom.js';
import { amount, counted, duration, fromNow, sumOf } from '../format.js';
import { badge, button, fold, nothing, panel, table } from '../widgets/basics.js';

export function queues(workflows) {
  const rows = workflows.queues.map(({ task, known, backlog, alarm, running, lagMs }) => [
    task,
    [h('b', {}, task), !known && badge('plain', 'not on this replica')],
    alarm ? badge('warn', amount(backlog)) : amount(backlog),
    amount(running),
    lagMs > 0 ? duration(lagMs) : '–',
  ]);
  return panel(
    'Tasks',
    undefined,
    rows.length > 0
      ? table(['Task', 'Backlog', 'Running', 'Lag'], rows)
      : nothing('This project has no tasks.'),
  );
}

export function deadLetters({ queues: all, deadLetters: letters }) {
  return panel(
    'Dead letters',
    `${amount(sumOf(all, 'deadLetters'))} in all`,
    letters.length > 0
      ? h('div', { class: 'scrolls' }, letters.map(deadLetter))
      : nothing('No task has given up.'),
  );
}

function deadLetter({ id, task, attempts, problem, payload, inDoubt, at }) {
  const retry = (resend, question) =>
    acting('retry-dead-letter', { id, resend }, { question, done: 'The task is queued again.' });
  const resending = {
    title: 'Send its writes again?',
    consequence:
      "One of them may already have happened, and would then happen twice. Check the upstream's own records first.",
    yes: 'Resend',
  };
  const discarding = {
    title: `Discard this ${task} task?`,
    consequence: 'It will never run.',
    yes: 'Discard',
  };
  return fold(
    id,
    [
      badge('bad', inDoubt ? 'in doubt' : 'dead'),
      h('b', {}, task),
      h('span', { class: 'grows' }, problem),
      h('span', { class: 'note' }, fromNow(at)),
    ],
    h('p', { class: 'note' }, h('code', {}, id), ` · ${counted(attempts, 'attempt')}`),
    h('p', {}, problem),
    h('pre', {}, payload),
    h(
      'div',
      { class: 'buttons' },
      button('Retry', retry(false)),
      inDoubt && button('Retry and resend', retry(true, resending)),
      button(
        'Discard',
        acting('discard-dead-letter', { id }, { question: discarding, done: 'The task is discarded.' }),
      ),
    ),
  );
}
