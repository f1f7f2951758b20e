/** @import { Overview } from '../../src/admin/api.ts' */
import { h } from '../dom.js';
import { facts, moment, panel } from '../widgets/basics.js';

/** @param {Overview['requestDoubts']} doubts */
export function unknownWrites({ count, latest }) {
  const rows = latest.map(({ at, upstream, operation, provider, requestId }) =>
    h(
      'div.row',
      { 'data-key': requestId },
      h('p.title', {}, h('b', {}, `${upstream}.${operation}`)),
      facts({ When: moment(at), Provider: provider, 'Request id': h('code', {}, requestId) }),
    ),
  );
  return (
    count > 0 &&
    panel(
      "Requests' writes of unknown outcome",
      [
        `${count} at this replica in the last hour`,
        count > latest.length && `; the newest ${latest.length} are shown`,
      ],
      h(
        'p.callout.warn',
        {},
        "Each may have happened. No run looks into it, so check the upstream's records.",
      ),
      h('div.scrolls', {}, rows),
    )
  );
}
