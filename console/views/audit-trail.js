/** @import { ShownAuditEntry, ShownRun } from '../../src/admin/api.ts' */
/** @import { Route } from '../route.js' */
import { h } from '../dom.js';
import { toRun } from '../route.js';
import { facts, moment, nothing, pageLink, panel } from '../widgets/basics.js';

/**
 * Lists the actions that were taken on a run. They are read apart from the run, because they outlive it.
 * @param {Route} route @param {import('../poller.js').Poller<'audit'>} poller @param {ShownRun | undefined} run
 */
export function auditTrail({ id, query }, { value, refusal }, run) {
  const { trail, ...rest } = query;
  // Another workflow's run may have been started with the same id.
  const entries = value?.entries.filter((entry) => !run || entry.run?.id === run.id) ?? [];
  const links = [
    trail && pageLink(toRun(id, rest), 'Newest actions'),
    value?.next && pageLink(toRun(id, { ...rest, trail: value.next }), 'Older actions'),
  ].filter(Boolean);
  if (entries.length + links.length === 0 && !refusal) return undefined;
  return panel(
    'Audit trail',
    'Newest first',
    entries.map((entry) => entryRow(entry, !run)),
    refusal && nothing(refusal.message),
    links.length > 0 && h('div.row.buttons', { 'data-key': 'pages' }, links),
  );
}

/** @param {ShownAuditEntry} entry @param {boolean} namesRun */
function entryRow({ id, at, who, what, run, reason }, namesRun) {
  return h(
    'div.row',
    { 'data-key': id },
    h('p.title', {}, h('b', {}, what)),
    facts({
      By: who,
      When: moment(at),
      Run: namesRun && run && [`${run.name} `, h('code', {}, run.id)],
      'State then': run && [`${run.status}, `, h('code', {}, run.state)],
      Reason: reason,
    }),
  );
}
