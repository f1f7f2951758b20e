// An application that follows the manual of release 0.1.0. Each effect leaves a note, or an entry at the partner.
import { BreakwaterError, type Context, type Db, saga, schedule, task, unwrap } from 'breakwater';
import { Member } from '../../../datasources/database/member.ts';
import { hang, partner, troubles } from './partner.ts';

export async function pass(reference: string, what: string) {
  const place = `${reference} ${what}`;
  const trouble = troubles.get(place);
  if (trouble === 'silent') await hang(place);
  if (trouble === 'down') throw new BreakwaterError('LATER', 'Not now.', { retryAfterMs: 1 });
  if (trouble === 'refused') throw new BreakwaterError('REFUSED', 'No.');
  if (trouble === 'bug') throw new TypeError('A bug.');
}

export async function note(db: Pick<Db, 'query'>, reference: string, what: string, detail = '') {
  await pass(reference, what);
  await db.query('insert into notes (reference, what) values ($1, $2)', [reference, what + detail]);
}

export const send = (kind: 'plain' | 'keyed', reference: string, what: string, reverses?: string) =>
  partner[kind]({ body: { reference, what, ...(reverses && { reverses }) } });

export interface Loan {
  reference: string;
  insured?: boolean;
  /** Its last step refuses it. */
  doomed?: boolean;
}

export const lend = saga<Loan>('lend')
  .transaction('open', {
    async run(tx, { reference }) {
      await note(tx, reference, 'open');
      return { stage: 'opened', fee: 5n, due: new Date(86_400_000) };
    },
    undo: (tx, { reference, stage }, { failure }) =>
      note(tx, reference, 'close', `(${stage}, ${failure.step}: ${failure.reason})`),
  })
  .call('check', {
    async run({ reference }) {
      await pass(reference, 'check');
      return { kind: 'done', value: { score: 7 } };
    },
  })
  .call('hold', {
    run: ({ reference }) => send('plain', reference, 'hold'),
    confirm: ({ reference }) => partner.find({ reference, what: 'hold' }),
    undo: ({ reference }) => send('plain', reference, 'release', 'hold'),
  })
  .transaction('stamp', {
    when: ({ stage }) => stage === 'opened',
    async run(tx, { reference }) {
      await note(tx, reference, 'stamp');
      return { stage: 'stamped' };
    },
    async undo(tx, { reference }) {
      await note(tx, reference, 'unstamp');
      return { stage: 'unstamped' };
    },
  })
  .call('insure', {
    when({ reference, insured }) {
      if (troubles.has(`${reference} when`)) throw new TypeError('A bug.');
      return insured === true;
    },
    run: ({ reference }) => send('plain', reference, 'insure'),
  })
  .call('charge', {
    when: ({ stage }) => stage === 'stamped',
    run: ({ reference }) => send('keyed', reference, 'charge'),
    undo: ({ reference }) => send('keyed', reference, 'refund', 'charge'),
  })
  .transaction('finish', {
    run(tx, { reference, doomed, stage, fee, due }, { calls: { check, hold } }) {
      if (doomed) throw new BreakwaterError('DOOMED', 'The loan is refused.');
      const seen = [stage, fee + 1n, due.getTime(), check!.value!.score, hold!.provider, hold!.value!.what];
      return note(tx, reference, 'finish', `(${seen.join()})`);
    },
  });

export const lend2 = saga<Loan>('lend', { version: 2 })
  .call('charge', { run: ({ reference }) => send('keyed', reference, 'charge') })
  .transaction('open', { run: (tx, { reference }) => note(tx, reference, 'open', '(2)') });

export const remind = task('remind', {
  concurrency: 20,
  retry: { attempts: 3 },
  async run({ reference }: { reference: string }) {
    await pass(reference, 'start');
    unwrap(await send('plain', reference, 'letter'));
    if ((await send('plain', reference, 'call')).kind === 'refused')
      unwrap(await send('plain', reference, 'visit'));
    unwrap(await send('keyed', reference, 'fine'));
    await pass(reference, 'end');
  },
  onExhausted: ({ reference }) => send('plain', reference, 'alarm'),
});

export const schedules = ['rested', 'busy'].map((name) =>
  schedule(name, { fixedDelay: '1h', initialDelay: 0, run: ({ db }) => note(db, name, 'tick') }),
);

export const typeDefs = `extend type Mutation { borrow(reference: String!, fussy: Boolean): String }`;

export async function borrow(_: unknown, { reference, fussy }: any, { db }: Context) {
  const results: unknown[] = [];
  const commit = (what: string) => db.unitOfWork((tx) => note(tx, reference, what).then(() => what));
  const caught = ({ code }: BreakwaterError) => code;
  const steps = {
    commit: () => commit('first'),
    failure: () => commit('optional').catch(caught),
    update: async () => (await db.update(Member, reference, (member) => void (member.name += '+'))).name,
    read: async () => (await db.query('select from notes where reference = $1', [reference])).length,
    query: () => note(db, reference, 'query'),
    refusedSaga: () => fussy && lend.start(db, { reference: `${reference}/fussy` }).then(() => {}, caught),
    saga: async () => (await lend2.start(db, { reference })).state.reference,
    second: () => commit('second'),
    plain: async () => unwrap(await send('plain', reference, 'plain')).what,
    keyed: async () => unwrap(await send('keyed', reference, 'keyed')).what,
    last: () => commit('last'),
  };
  for (const [name, step] of Object.entries(steps)) {
    results.push(await step());
    await pass(reference, `after ${name}`);
  }
  return results.filter(Boolean).join();
}
