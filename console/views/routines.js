/** @import { DurableStatus, ScheduleStatus, TickReport, Tone } from '../../src/admin/api.ts' */
import { actionHandler } from '../actions.js';
import { h } from '../dom.js';
import { duration, fromNow } from '../format.js';
import { toFindings, toRun } from '../route.js';
import { badge, button, facts, link, moment, note, nothing, panel } from '../widgets/basics.js';
import { findingRow } from './findings.js';

const FINDINGS_SHOWN = 5;

/** @param {readonly ScheduleStatus[]} all */
export function schedules(all) {
  return panel('Schedules', undefined, all.map(schedule));
}

/** @param {string} name @param {TickReport | null | undefined} lastRun */
export function runNowButton(name, lastRun, mustAsk = true) {
  const question = {
    title: `Run ${name} now?`,
    consequence: `It does its work once more, ahead of its time. It ${lastRun ? `last ran ${fromNow(lastRun.at)}` : 'has never run'}.`,
    yes: 'Run now',
  };
  const input = { name, lastRun: lastRun?.at ?? 'never' };
  return button('Run now', actionHandler('run-schedule', input, mustAsk ? question : undefined));
}

/** @param {readonly TickReport[]} ticks */
export function lastRuns(ticks) {
  const rows = ticks.map((tick) =>
    h(
      'div.row',
      { 'data-key': tick.at },
      h('p.title', {}, tickBadge(tick), moment(tick.at), note(`took ${duration(tick.durationMs)}`)),
      tick.problem && h('p.problem', {}, tick.problem),
    ),
  );
  return panel('Last runs', 'Newest first', rows.length > 0 ? rows : nothing('It has never run.'));
}

/** @param {TickReport} tick */
function tickBadge({ problem }) {
  return problem === null ? badge('good', 'done') : badge('bad', 'failed');
}

/** @param {ScheduleStatus} schedule */
function schedule({ id, name, timing, running, nextRunAt, lastRun, reconciles }) {
  return h(
    'div.row',
    { 'data-key': name, role: 'group', 'aria-label': name },
    h(
      'p.title',
      {},
      link(toRun(id), h('b', {}, name)),
      running ? badge('accent', 'running') : lastRun && tickBadge(lastRun),
      runNowButton(name, lastRun, !reconciles),
    ),
    facts({
      Timing: timing,
      'Last run': lastRun ? `${fromNow(lastRun.at)}, for ${duration(lastRun.durationMs)}` : 'never',
      'Next run': nextRunAt && fromNow(nextRunAt),
    }),
    lastRun?.problem && h('p.problem', {}, lastRun.problem),
  );
}

/** @param {DurableStatus} work @param {readonly ScheduleStatus[]} routines @param {{ tone: Tone, says: string }} reconciled */
export function reconciliations({ findings, openFindings }, routines, { tone, says }) {
  const runs = routines
    .filter(({ reconciles }) => reconciles)
    .map(({ name, reconciles, lastRun }) =>
      h(
        'div.row',
        { 'data-key': name },
        h(
          'p.title',
          {},
          !lastRun
            ? badge('plain', 'not yet run')
            : lastRun.problem === null
              ? badge('good', 'checked')
              : badge('bad', 'not checked'),
          h('b', {}, name),
          note(`against ${reconciles}`, lastRun && `, ${fromNow(lastRun.at)}`),
        ),
        lastRun?.problem && h('p.problem', {}, lastRun.problem),
      ),
    );
  const shown = findings.slice(0, FINDINGS_SHOWN);
  return panel(
    'Reconciliation',
    link(toFindings(), `${openFindings.toLocaleString('en')} open`),
    h(`p.callout.${tone}`, {}, says),
    runs,
    shown.map((finding) => findingRow(finding)),
    findings.length > shown.length &&
      h('p.row', { 'data-key': 'more' }, link(toFindings(), 'See all findings')),
  );
}
