// An application that follows the manual of release 0.2.0. Each effect leaves a note, or an entry at the partner.
import {
  type Context,
  type Db,
  schedule,
  signal,
  task,
  unwrap,
  webhook,
  type Workflow,
  workflow,
} from 'breakwater';
import { loadShopWith } from '../format-1/application.ts';
import { note, pass, send } from '../format-1/library.ts';

export const SECRET = 'door-code-4711';

const readSecret = async (db: Pick<Db, 'query'>) =>
  (await db.query<any>(`select 'door-code-' || 4711 as secret`))[0].secret as string;

export interface Stay {
  reference: string;
  waitsFor?: 'time' | 'guest' | 'room';
  /** It makes a commit in a `run.step`, which only release 0.2.0 allows. */
  jots?: boolean;
  insured?: boolean;
}

export const arrived = signal<string>('arrived');

export const stay: Workflow<Stay, string> = workflow('stay', async (run, input: Stay) => {
  const { reference, waitsFor, jots, insured } = input;
  await run.transaction('open', {
    run: (tx) => note(tx, reference, 'open'),
    undo: (tx, _, { failure }) => note(tx, reference, 'close', `(${failure.reason})`),
  });
  if (jots) {
    await run.step('jot', async ({ db }) => {
      await readSecret(db);
      await note(db, reference, 'jot');
      await pass(reference, 'after jot');
    });
  }
  let heard: string | null = '';
  if (waitsFor === 'time') await run.sleep('rest', '30m');
  if (waitsFor === 'guest') heard = await run.waitFor('arrival', arrived, { key: reference, timeout: '30m' });
  if (waitsFor === 'room')
    heard = await run.child('room', stay, { reference: `${reference}/room`, waitsFor: 'time' });
  await run.call('charge', {
    run: () => send('keyed', reference, 'charge'),
    undo: () => send('keyed', reference, 'refund', 'charge'),
  });
  if (insured) await run.call('insure', () => send('plain', reference, 'insure'));
  await run.transaction('finish', (tx) => note(tx, reference, 'finish', heard === '' ? '' : `(${heard})`));
  return 'ready';
});

export interface Script {
  reference: string;
  /** Actions such as `plain:letter commit:paid`, where the second part is what the note or the entry says. */
  script: string;
}

async function follow(db: Db, { reference, script }: Script) {
  const actions: Record<string, (what: string) => Promise<unknown>> = {
    read: async () => (await readSecret(db)).length,
    pass: (what) => pass(reference, what),
    plain: async (what) => unwrap(await send('plain', reference, what)).what,
    keyed: async (what) => unwrap(await send('keyed', reference, what)).what,
    commit: (what) =>
      db.unitOfWork((tx) => note(tx, reference, what).then(() => readSecret(tx))).then(() => what),
    start: async (what) => (await stay.start(db, { reference: `${reference}/${what}` })).result ?? 'pending',
  };
  const results: unknown[] = [];
  for (const [action, what] of script.split(' ').map((each) => each.split(':')))
    results.push(await actions[action!]!(what!));
  return results.filter(Boolean).join();
}

export const choreWith = (options: object) =>
  task('chore', {
    concurrency: 30,
    retry: { attempts: 3 },
    run: (script: Script, { db }) => follow(db, script),
    onExhausted: ({ reference, alarm }: Script & { alarm?: string }, { db }) =>
      alarm && follow(db, { reference, script: alarm }),
    ...options,
  });

export const chore = choreWith({});

export const bookings = webhook<Script & { id: string }>('bookings', {
  verify: 'unverified',
  id: ({ id }) => id,
  key: ({ reference }) => reference,
  run: (event, { db }) => follow(db, event),
});

export const schedules = Object.entries({
  rested: 'commit:tick',
  committed: 'read commit:tick pass:end',
  sending: 'keyed:report commit:tick',
}).map(([reference, script]) =>
  schedule(reference, {
    fixedDelay: '1h',
    initialDelay: 0,
    run: ({ db }) => follow(db, { reference, script }),
  }),
);

/** The shop and the hotel as one project. */
export const loadHotel = (chores = chore) =>
  loadShopWith({
    typeDefs: `extend type Mutation { act(reference: String!, script: String!): String }`,
    mutations: { act: (_: unknown, script: Script, { db }: Context) => follow(db, script) },
    definitions: [stay, arrived, chores, bookings, ...schedules],
  });

export async function postEvent(gatewayUrl: string, event: Script & { id: string }) {
  const request = {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify(event),
  };
  return (await fetch(new URL('/webhooks/bookings', gatewayUrl), request)).status;
}
