/** @import { DurableStatus, FindingStatus, ScheduleStatus, Tone } from '../../src/admin/api.ts' */
import { actionHandler } from '../actions.js';
import { h } from '../dom.js';
import { duration, fromNow } from '../format.js';
import { toRun, toRuns } from '../route.js';
import { badge, button, facts, link, note, panel } from '../widgets/basics.js';

/** @type {Record<FindingStatus['status'], Tone>} */
const FINDING_TONES = { open: 'bad', repaired: 'good', resolved: 'good', dismissed: 'plain' };

/** @param {DurableStatus} work */
export function schedules(work) {
  return panel('Schedules', undefined, work.schedules.map(schedule));
}

/** @param {ScheduleStatus} schedule */
function schedule({ id, name, timing, running, nextRunAt, lastRun, reconciles }) {
  const question = {
    title: `Run ${name} now?`,
    consequence: `It does its work once more, ahead of its time. It ${lastRun ? `last ran ${fromNow(lastRun.at)}` : 'has never run'}.`,
    yes: 'Run now',
  };
  const runNow = actionHandler(
    'run-schedule',
    { name, lastRun: lastRun?.at ?? 'never' },
    reconciles ? undefined : question,
  );
  return h(
    'div.row',
    { 'data-key': name, role: 'group', 'aria-label': name },
    h(
      'p.title',
      {},
      link(toRun(id), h('b', {}, name)),
      running
        ? badge('accent', 'running')
        : lastRun && (lastRun.problem === null ? badge('good', 'done') : badge('bad', 'failed')),
      button('Run now', runNow),
    ),
    facts({
      Timing: timing.replace(/^fixed(Delay|Rate) (\d+) ms$/, (_, kind, ms) =>
        kind === 'Rate' ? `every ${duration(Number(ms))}` : `${duration(Number(ms))} after each run`,
      ),
      'Last run': lastRun ? `${fromNow(lastRun.at)}, for ${duration(lastRun.durationMs)}` : 'never',
      'Next run': nextRunAt && fromNow(nextRunAt),
    }),
    lastRun?.problem && h('p.problem', {}, lastRun.problem),
  );
}

/** @param {DurableStatus} work @param {{ tone: Tone, says: string }} reconciled */
export function findings({ findings: all, openFindings, schedules: routines }, { tone, says }) {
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
  const shown = openFindings > all.length && `; the newest ${all.length} are shown`;
  return panel(
    'Reconciliation',
    [`${openFindings} open`, shown],
    h(`p.callout.${tone}`, {}, says),
    runs,
    h('div.scrolls', {}, all.map(finding)),
  );
}

/** @param {FindingStatus} finding */
function finding({ id, reconciliation, provider, reference, problem, status, at }) {
  const question = {
    title: 'Dismiss this finding?',
    consequence: 'It stops counting as open. Nothing is repaired.',
    yes: 'Dismiss',
  };
  return h(
    'div.row',
    { 'data-key': id },
    h(
      'p.title',
      {},
      badge(FINDING_TONES[status], status),
      link(toRuns({ id: reference }), h('code', {}, reference)),
      status === 'open' && button('Dismiss', actionHandler('dismiss-finding', { id, problem }, question)),
    ),
    h('p', {}, problem),
    note(`${reconciliation} at ${provider}, ${fromNow(at)}`),
  );
}
