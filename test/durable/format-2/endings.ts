// What each piece of the hotel's stored work must have done in the end: its notes, and then the partner's entries.
import { byReference } from '../format-1/opening.ts';

const ofEachOwner = (state: string) =>
  ['plain', 'tenant', 'desk'].map((owner) => `key:${owner}-${state}`).join(' ');
const started = ofEachOwner('started');

export const expectedEndings = byReference({
  'open finish | charge': `run:done run:sleeping run:parent/room run:down run:lost run:unknown run:deadline run:killed
    run:enqueued task:started/stay key:two-starts/one key:two-starts/two ${started.replaceAll('started', '$&/stay')}`,
  'open finish(ready) | charge': 'run:parent',
  'open finish(early) | charge': 'run:signalled',
  'open finish(late) | charge': 'run:awaited',
  'open finish(null) | charge': 'run:stood-up',
  'open finish | charge insure': 'run:parked',
  'open jot finish | charge': 'run:jotted run:jotting run:killed-jotting',

  'paid | letter': 'task:waiting task:delayed task:no-effect',
  'paid | letter fee': `task:done-write task:unknown-write ${ofEachOwner('written')}`,
  'paid | fee': `task:lost-write task:killed key:unknown-write ${ofEachOwner('answered')}`,
  'paid | letter alarm': 'dead:alarmed',
  'seen | ': 'event:remembered',
  'a1 a2 a3 | fee': 'event:line',
  'paid | ': `key:error ${started} ${ofEachOwner('committed')}`,
  ' | letter': 'key:part-1 key:part-2',

  // These stay as they were left.
  ' | fee tip': 'task:twice',
  'paid filed | letter': 'task:committed',
  'a b | letter alarm': 'dead:in-doubt',
  'paid | alarm': 'dead:committed',
  'b1 b2 | ': 'event:blocked',

  'tick | ': 'rested committed',
  'tick | report': 'sending',
});
