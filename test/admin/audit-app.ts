import type { Actor, Failure } from '../../src/index.ts';
import { read, schedule, signal, task, upstream, workflow } from 'breakwater';
import { UsageError } from '../../src/core/usage-error.ts';
import { signToken } from '../../src/gateway/auth/sign-token.ts';
import { JWT_SECRET } from '../support/graphql-client.ts';

export const ADMIN_TOKEN = 'an-admin-token-for-tests-long-enough';

export const tokenOf = (id: string, scopes: string[], more = {}, secret = JWT_SECRET) =>
  signToken({ secret, algorithms: [], audiences: ['shop'] }, { id, scopes, ...more });

/** What each run's code has seen, by the run's id. */
export const seen = {
  senders: new Map<string, (Actor | undefined)[][]>(),
  failures: new Map<string, Failure>(),
};

export const approved = signal<{ by: string }>('approved');

export const payout = workflow('payout', async (run) => {
  const { id } = run;
  await run.transaction('reserve', {
    run: () => {},
    undo: (_tx, _value, { failure }) => void seen.failures.set(id, failure),
  });
  const approval = run.waitFor('approval', approved, { key: id, timeout: '1h' });
  const early = run.senderOf('approval');
  await approval;
  seen.senders.set(id, [...(seen.senders.get(id) ?? []), [early, run.senderOf('approval')]]);
  await run.sleep('cooling off', '1d');
});

export const batch = workflow('batch', async (run) => {
  await run.transaction('open', {
    run: () => {},
    undo: (_tx, _value, { failure }) => void seen.failures.set(run.id, failure),
  });
  await run.child('pay', payout);
});

/** Its step goes on until the test ends it, so its run is leased meanwhile. */
export const slowStep = { begun: Promise.withResolvers<void>(), end: Promise.withResolvers<void>() };
export const busy = workflow('busy', async (run) => {
  await run.transaction('open', {
    run: () => {},
    undo: (_tx, _value, { failure }) => void seen.failures.set(run.id, failure),
  });
  await run.step('work', () => {
    slowStep.begun.resolve();
    return slowStep.end.promise;
  });
  await run.sleep('rest', '1d');
});

/** This kind of error parks a run at the first try. */
const broken = () => {
  throw new UsageError('Broken.');
};

export const stuck = workflow('stuck', (run) => run.transaction('book', broken));
export const faulty = workflow('faulty', async (run) => {
  await run.step('look', () => 1);
  broken();
});
export const letter = task('letter', { retry: { attempts: 1 }, run: broken });
export const digest = schedule('digest', { cron: '0 9 29 2 *', run: () => {} });

/** Nothing calls it. It is here for its breaker. */
export const rates = upstream('rates', { operations: { list: read('GET /') } });

export const definitions = [approved, payout, batch, busy, stuck, faulty, letter, digest, rates];
