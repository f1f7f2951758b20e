/** @import { ShownRun, ShownStep } from '../../src/admin/api.ts' */
import { h } from '../dom.js';
import { counted, dateAndTime, duration, timeOfDay } from '../format.js';
import { toRun } from '../route.js';
import { badge, facts, fold, json, link, moment, note, nothing, pageLink, panel } from '../widgets/basics.js';

export const STEPS_PER_PAGE = 100;
/** The least width of a step's bar in percent, so that a step of a millisecond is visible beside a sleep of days. */
const NARROWEST = 0.8;

/** @param {ShownRun} run */
export function steps(run) {
  const { id, kind, steps: shown, stepsFrom: from, stepCount } = run;
  const start = Math.min(...shown.map(({ startedAt }) => Date.parse(startedAt)));
  const spanMs = Math.max(
    1,
    ...shown.map(({ startedAt, durationMs }) => Date.parse(startedAt) + durationMs - start),
  );
  const isPaged = stepCount > shown.length;
  const last = Math.floor((stepCount - 1) / STEPS_PER_PAGE) * STEPS_PER_PAGE;
  /** @param {string} label @param {number} to */
  const jump = (label, to) => pageLink(toRun(id, { from: to || undefined }), label);
  const pages =
    isPaged &&
    h(
      'p.row.pages',
      { 'data-key': 'pages' },
      h('span', {}, from > 0 && [jump('First', 0), jump('← Earlier', Math.max(from - STEPS_PER_PAGE, 0))]),
      h('span', {}, from < last && [jump('Later →', from + STEPS_PER_PAGE), jump('Last', last)]),
    );
  const none =
    kind === 'workflow' || !run.endedAt ? 'No step is recorded.' : 'Its steps were kept only until it ended.';
  return panel(
    'Steps',
    isPaged
      ? `${from + 1} to ${from + shown.length} of ${stepCount.toLocaleString('en')}`
      : counted(stepCount, 'step'),
    pages,
    shown.length === 0
      ? nothing(none)
      : [
          h(
            'div.step.axis',
            { 'data-key': 'axis', 'aria-hidden': 'true' },
            h('p.track', {}, note(dateAndTime(new Date(start).toISOString())), note(`+${duration(spanMs)}`)),
          ),
          h(
            'ol.steps',
            {},
            shown.map((each) => step(id, each, start, spanMs)),
          ),
        ],
  );
}

/** @param {string} run @param {ShownStep} step @param {number} start @param {number} spanMs */
function step(
  run,
  { id, title, kind, outcome, label, tone, startedAt, endedAt, durationMs, write, signal, ...more },
  start,
  spanMs,
) {
  const width = Math.max((100 * durationMs) / spanMs, NARROWEST);
  const x = Math.min((100 * (Date.parse(startedAt) - start)) / spanMs, 100 - width);
  const drawn = h('rect', { x: `${x}%`, width: `${width}%`, height: '100%', rx: 2 });
  const took = `${duration(durationMs)}${endedAt || outcome === 'abandoned' ? '' : ' so far'}`;
  return h(
    `li.row.step.${tone}`,
    { 'data-key': id, 'aria-label': title },
    h(
      'p.title',
      {},
      h('b', {}, title),
      badge(tone, label),
      note(kind, more.pointOfNoReturn && ', point of no return'),
    ),
    h(
      'svg.track',
      {
        role: 'img',
        'aria-label': `Began after ${duration(Date.parse(startedAt) - start)}, and took ${took}`,
      },
      drawn,
    ),
    facts({
      Started: h('time', { datetime: startedAt, title: startedAt }, dateAndTime(startedAt)),
      Took: took,
      Until: more.until && moment(more.until),
      Provider: write && `${write.upstream} at ${write.provider}`,
      Signal: signal?.name,
      Key: (write?.key ?? signal?.key) && h('code', {}, write?.key ?? signal?.key),
      Child: more.child && link(toRun(more.child), h('code', {}, more.child)),
      Waited: more.waits > 0 && `${more.waits}×`,
      Resumed: more.resumed,
    }),
    more.history.length > 0 &&
      h('ol.history', { 'aria-label': `History of ${title}` }, more.history.map(event)),
    more.problem &&
      h(
        outcome === 'done' ? 'p.note' : 'p.problem',
        { 'data-key': 'problem' },
        outcome === 'done' && 'Earlier: ',
        more.problem,
      ),
    more.result != null && fold(`${run} ${id}`, resultTitle(endedAt), json(more.result)),
  );
}

/** A result is dated, because what it says, such as that a charge is pending, may have changed since. @param {string | null} at */
function resultTitle(at) {
  return at ? `Result as of ${timeOfDay(at)}` : 'Result';
}

/** @param {ShownStep['history'][number]} event */
function event({ at, says }) {
  return h('li', {}, h('time.note', { datetime: at, title: at }, dateAndTime(at)), ' ', says);
}
