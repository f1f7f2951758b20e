/** @import { DurableStatus, Overview } from '../../src/admin/api.ts' */
import { h } from '../dom.js';
import { counted, sum } from '../format.js';
import { toRuns } from '../route.js';
import { link, nothing, panel } from '../widgets/basics.js';
import { runRow } from '../widgets/run-row.js';

const MAX_SHOWN = 6;
const MAX_COUNTED = 10_000;

/** @param {DurableStatus} work @param {Overview} status */
export function workflows({ sagaTotals: totals, writesInDoubt }, { unsettled, stranded }) {
  /** @param {'pending' | 'parked' | 'resting'} status */
  const count = (status) => sum(totals.map((each) => each[status]));
  const all = count('pending') + count('parked');
  const resting = totals.filter((each) => each.resting > 0);
  const versions = resting.map(({ name, version }) => `${name} v${version}`).join(', ');
  const atLeast = resting.some((each) => each.resting >= MAX_COUNTED) ? 'at least ' : '';
  const kind = 'workflow';
  return panel(
    'Unsettled workflows',
    link(toRuns({ kind }), 'All workflows'),
    h(
      'p.counts',
      {},
      link(toRuns({ kind, status: 'parked' }), `${count('parked')} parked`),
      link(toRuns({ kind, status: 'unsettled' }), `${count('pending')} pending`),
      link(toRuns({ status: 'in-doubt' }), `${counted(writesInDoubt, 'write')} in doubt`),
      link(
        toRuns({ kind, status: 'resting' }),
        `${atLeast}${count('resting')} resting`,
        versions && ` (${versions})`,
      ),
    ),
    stranded
      .filter((each) => each.kind === kind)
      .map(({ name, version, problem, says }) =>
        h(
          'a.row.problem',
          {
            href: toRuns({ kind, name, status: problem ? 'declined' : 'pending' }),
            'data-key': `${name} ${version}`,
          },
          says,
        ),
      ),
    unsettled.length > 0
      ? unsettled.slice(0, MAX_SHOWN).map(runRow)
      : nothing('No workflow is parked, waiting or at work.'),
    all > MAX_SHOWN &&
      h('p.row', { 'data-key': 'more' }, link(toRuns({ kind, status: 'unsettled' }), `See all ${all}`)),
  );
}
