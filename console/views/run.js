/** @import { ShownRun, SignalReport } from '../../src/admin/api.ts' */
import { h } from '../dom.js';
import { dateAndTime, duration } from '../format.js';
import { toRun, toRuns } from '../route.js';
import { badge, facts, json, link, moment, note, nothing, panel } from '../widgets/basics.js';
import { kindOf, runRow } from '../widgets/run-row.js';
import { findingRow } from './findings.js';
import { recoveryButtons } from './recovery-buttons.js';
import { lastRuns, runNowButton } from './routines.js';
import { steps } from './steps.js';

export { STEPS_PER_PAGE } from './steps.js';

/** @param {string} id @param {import('../poller.js').Poller<'run'>} poller @param {import('../dom.js').Content} trail */
export function runPage(id, { value: run, lastValue, refusal }, trail) {
  document.title = `${run?.name ?? 'Run'} · Breakwater`;
  // A task that fails or is discarded stays stored, so one that disappears has run to its end.
  if (!run && refusal?.status === 404 && lastValue?.kind === 'task' && !lastValue.endedAt)
    return [
      panel(lastValue.name, badge('good', 'done'), nothing('It has finished, and so is no longer kept.')),
      trail,
    ];
  if (!run) {
    const more = refusal && [' ', link(toRuns({ id }), 'Search for this id')];
    return [
      panel('Run', h('code', {}, id), nothing(h('span', {}, refusal?.message ?? 'Loading…', more))),
      refusal && trail,
    ];
  }
  /** @param {string} title @param {unknown} value */
  const data = (title, value) =>
    value !== undefined && panel(title, 'What looks like a secret is hidden', h('div.row', {}, json(value)));
  return [
    heading(run),
    run.findings.length > 0 &&
      panel(
        'Open findings',
        "Where a provider's records differ from ours",
        run.findings.map((each) => findingRow(each)),
      ),
    run.schedule && lastRuns(run.schedule.lastRuns),
    run.earlier.length > 0 && panel('Before the upgrade', undefined, run.earlier.map(earlierLine)),
    (!(run.schedule || run.erasedAt) || run.stepCount > 0) && steps(run),
    trail,
    h(
      'div.grid',
      {},
      run.signals.length > 0 && panel('Signals', undefined, run.signals.map(signal)),
      run.related.length + run.gone.length > 0 &&
        panel(
          'Webhooks and tasks',
          'That it enqueued, or that started it, signalled it or hold its id',
          run.related.map(runRow),
          run.gone.map(goneRow),
        ),
      run.children.length > 0 && panel('Children', undefined, run.children.map(runRow)),
      data('Input', run.input),
      data('Result', run.result),
    ),
  ];
}

/** @param {ShownRun} run */
function heading(run) {
  const { id, reference, name, kind, tone, tenant, startedBy, startedAt, endedAt, openSteps } = run;
  const waits = openSteps.map(({ id: key, title: step, waitsFor, until }) =>
    h(
      'li',
      { 'data-key': key },
      h('b', {}, step),
      ` waits for ${waitsFor}`,
      until && [', until ', moment(until)],
    ),
  );
  return h(
    `section.card.run-summary.${tone}`,
    { 'data-key': 'summary', 'aria-label': 'Run' },
    h(
      'header',
      {},
      h('h2', {}, name),
      badge(tone, run.label),
      note(kindOf(run), kind === 'workflow' && `, version ${run.version}`),
    ),
    run.headline && h('p.headline', { 'data-key': 'headline' }, run.headline),
    h('p.says', {}, run.says),
    waits.length > 0 && h('ul', { 'aria-label': 'Waiting for' }, waits),
    recoveryButtons(run),
    run.schedule && h('div.buttons', { 'data-key': 'run now' }, runNowButton(name, run.schedule.lastRuns[0])),
    facts({
      Id: h('code', {}, reference),
      UUID: reference !== id && h('code', {}, id),
      Tenant: tenant && link(toRuns({ tenant: tenant.key }), tenant.name ?? tenant.key),
      Timing: run.schedule?.timing,
      Started: moment(startedAt),
      'Started by': startedBy && link(toRun(startedBy.id), startedBy.name),
      Ended: endedAt && moment(endedAt),
      Took: endedAt && duration(Math.max(Date.parse(endedAt) - Date.parse(startedAt), 0)),
      Attempt: run.attempt,
      [run.schedule ? 'Next run' : 'Next look']: run.nextAt && moment(run.nextAt),
      Deadline: run.deadlineAt && moment(run.deadlineAt),
      'Kept until': run.keptUntil && moment(run.keptUntil),
      Erased: run.erasedAt && moment(run.erasedAt),
      'Trace id': run.traceId
        ? h('code', {}, run.traceId)
        : !run.erasedAt && note('none, as tracing was off'),
      State: run.remedies.length > 0 && h('code', {}, run.state),
    }),
  );
}

/** @param {ShownRun['gone'][number]} run */
function goneRow({ id, name, kind, tone, label, says }) {
  return h(
    'div.row',
    { 'data-key': id },
    h('p.title', {}, badge(tone, label), h('b', {}, name), note(kind)),
    h('p', {}, says),
  );
}

/** @param {SignalReport} signal */
function signal({ name, key, sentAt, received, sender, sentBy, value }) {
  return h(
    'div.row',
    {},
    h('p.title', {}, received ? badge('good', 'received') : badge('warn', 'not received'), h('b', {}, name)),
    facts({
      Sent: moment(sentAt),
      From: sender && sender !== 'operator' ? link(toRun(sender.id), sender.name) : sentBy,
      Key: h('code', {}, key),
    }),
    value !== undefined && json(value),
  );
}

/** @param {ShownRun['earlier'][number]} line */
function earlierLine({ at, step, event, detail, times }) {
  return h(
    'div.row',
    {},
    h('p.title', {}, note(dateAndTime(at)), h('b', {}, step), event, times > 1 && ` ×${times}`, note(detail)),
  );
}
