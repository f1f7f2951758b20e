// What each piece of the library's stored work must have done in the end: its notes, and then the partner's entries.
import { byReference } from './opening.ts';

const FINISH = 'finish(stamped,6,86400000,7,p1,hold)';
const DOOMED = 'open stamp unstamp close(unstamped, finish: DOOMED)';
const UNCONFIRMED = 'open close(opened, hold: unconfirmed)';

export const expectedEndings = byReference({
  [`open stamp ${FINISH} | hold charge`]: `done check:down check:silent stamp:down finish:down hold:down hold:unknown
    hold:hung charge:down charge:lost charge:unknown charge:silent charge:hung parked:bug verdict:resumed
    parked:bug-in-when`,
  [`open stamp ${FINISH} | hold insure charge`]: 'parked:no-confirm verdict:done',
  [`${DOOMED} | hold charge refund release`]: `undone unstamp:down close:down release:down refund:down refund:lost
    refund:unknown refund:silent refund:hung parked:undo-in-doubt parked:undo-lost parked:undo-refused
    parked:bug-in-undo verdict:undo-done verdict:undo-not-done`,
  [`${DOOMED} | hold insure charge refund release`]: 'parked:no-undo',
  [`${UNCONFIRMED} | `]:
    'hold:lost hold:silent parked:unconfirmed undoing:unconfirmed undoing:after-unconfirmed',
  [`${UNCONFIRMED} | hold release`]: 'undoing:unconfirmed-landed',
  'open stamp unstamp close(unstamped, charge: declined) | hold release': 'undoing:refused',
  'open stamp unstamp close(unstamped, insure: operator) | hold release': 'verdict:not-done',
  'open close(opened, stamp: operator) | hold release': 'parked:given-up',
  'open(2) | charge': 'second:down second:lost second:unknown second:silent second:hung',

  // A task that had used one write operation twice sends nothing more. An operator's retry only raises its alarm.
  ' | letter call alarm': 'task:retrying task:lost dead:refused',
  ' | letter visit alarm': 'task:after-refusal',
  ' | letter call fine alarm': 'task:unknown active:keyed active:end dead:bug',
  // The others are stopped before that second use.
  ' | letter alarm': 'task:waiting task:delayed active:start active:plain dead:unknown',
  ' | alarm letter': 'dead:lost',

  // A request that had made a commit stays where it was. The saga that it had started goes on.
  'first | ': 'key:after-commit key:after-update key:after-read',
  'first query | ': 'key:after-query',
  'first query open(2) | charge': 'key:after-saga key:in-saga',
  'first query open(2) second | charge': 'key:after-second key:fussy key:tenant-open key:part-3',
  'first query open(2) second | charge plain': 'key:after-plain key:in-plain',
  'first query open(2) second | charge plain keyed': 'key:after-keyed key:in-keyed key:error',
  'first query open(2) second last | charge plain keyed':
    'key:answered key:after-last key:tenant-answered key:part-1 key:part-2',
  'tick | ': 'rested',
});
