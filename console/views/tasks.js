/** @import { DurableStatus, Overview } from '../../src/admin/api.ts' */
import { h } from '../dom.js';
import { amount, counted, duration, sum } from '../format.js';
import { toRuns } from '../route.js';
import { badge, facts, link, nothing, panel } from '../widgets/basics.js';

/** @param {DurableStatus} work @param {Overview} status */
export function queues({ queues: all }, { stranded }) {
  const rows = all.map(({ task: name, known, backlog, alarm, running, lagMs, deadLetters }) => {
    const stuck = stranded.find((each) => each.kind === 'task' && each.name === name);
    return h(
      'div.row',
      { 'data-key': name, role: 'group', 'aria-label': name },
      h(
        'p.title',
        {},
        link(toRuns({ kind: 'task', name }), h('b', {}, name)),
        stuck
          ? badge('bad', stuck.problem ? "payloads don't fit" : 'no replica has it')
          : !known && badge('plain', 'not on this replica'),
      ),
      facts({
        Backlog: alarm ? badge('warn', amount(backlog)) : amount(backlog),
        Running: amount(running),
        Lag: lagMs > 0 ? duration(lagMs) : '–',
        'Dead letters':
          deadLetters > 0 ? link(toRuns({ name, status: 'dead' }), badge('bad', String(deadLetters))) : 0,
      }),
    );
  });
  const dead = link(
    toRuns({ status: 'dead' }),
    counted(sum(all.map((queue) => queue.deadLetters)), 'dead letter'),
  );
  return panel('Tasks', dead, rows.length > 0 ? rows : nothing('This application has no tasks.'));
}
