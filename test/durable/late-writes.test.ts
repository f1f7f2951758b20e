import { describe, expect, it } from '@jest/globals';
import { idempotentWrite, read, upstream, workflow, write } from 'breakwater';
import { recoveryActionsFor } from '../../src/admin/runs/recovery-actions.ts';
import { logged, useLibrary } from './generated/library.ts';

const { suite, open, log } = useLibrary();

class Down extends Error {}
const classifyError = (error: unknown) => (error instanceof Down ? 'notSent' : 'unknown');

interface Depot {
  /** Whether the hold lands just before the first release, just after it, or while the release can't be sent. */
  lands: 'before' | 'after' | 'in an outage';
  undo: 'plain' | 'idempotent';
  /** The depot answers a known key from memory, even if that release had found nothing. */
  remembersKeys?: boolean;
  /** `find` gives a released hold too. */
  showsReleased?: boolean;
}

/** Rents from a depot that never answers a hold, and that answers every release with success. */
async function rentFrom({ lands, undo, remembersKeys, showsReleased }: Depot) {
  const hold = { exists: false, releases: 0 };
  const keys = new Set<string | undefined>();
  async function release(_: void, { idempotencyKey }: any) {
    if (lands === 'in an outage' && !hold.exists) throw ((hold.exists = true), new Down());
    if (lands === 'before') hold.exists = true;
    const isKnown = keys.has(idempotencyKey) && undo === 'idempotent' && (remembersKeys || hold.releases > 0);
    if (hold.exists && !isKnown) hold.releases += 1;
    keys.add(idempotencyKey);
    hold.exists = true;
  }
  const depot = upstream('depot', {
    retry: { retries: 0 },
    operations: {
      hold: write(() => Promise.reject(new Error('The connection was reset.'))),
      find: read(async () => (hold.exists && (showsReleased || hold.releases === 0) ? {} : null)),
      release:
        undo === 'plain'
          ? write(release, { classifyError })
          : idempotentWrite(release, { keyLifetime: Infinity }),
    },
  });
  const rent = workflow('lend', async (run) => {
    await run.transaction('reserve', logged('reserve'));
    await run.call('hold', {
      run: () => depot.hold(),
      confirm: () => depot.find(),
      undo: () => depot.release(),
    });
  });
  const library = await open([rent], { upstreams: [depot] });
  const { id } = await library.start();
  await library.skip('1m');
  expect(await library.get(id)).toMatchObject({ status: 'undone' });
  expect(await log()).toEqual(['reserve', 'undo reserve']);
  return { hold, library, erase: () => library.run(() => rent.erase(library.db, id)) };
}

describe('a write that lands around an undo which succeeds', () => {
  it.each<Depot>([
    { lands: 'before', undo: 'plain' },
    { lands: 'after', undo: 'idempotent' },
    { lands: 'in an outage', undo: 'plain', showsReleased: true },
  ])('is reversed once with no help: %j', async (depot) => {
    const { hold, library } = await rentFrom(depot);
    await library.skip('4d');
    expect([hold.releases, library.parked]).toEqual([1, []]);
  });

  it.each<[Depot, 'done' | 'not-done']>([
    [{ lands: 'after', undo: 'plain' }, 'not-done'],
    [{ lands: 'after', undo: 'idempotent', remembersKeys: true }, 'not-done'],
    [{ lands: 'before', undo: 'plain', showsReleased: true }, 'done'],
    [{ lands: 'before', undo: 'idempotent', showsReleased: true }, 'done'],
  ])('is left to an operator where nobody else can tell: %j', async (depot, verdict) => {
    const { hold, library } = await rentFrom(depot);
    expect(library.parked).toMatchObject([{ problem: expect.stringMatching(/still found after its undo/) }]);
    expect(hold.releases).toBe(verdict === 'done' ? 1 : 0);

    await library.say();
    expect(library.parked).toHaveLength(2);
    await library.say(verdict);
    await library.skip('4d');
    expect([hold.releases, library.parked.length]).toEqual([1, 2]);
  });

  it('tells the operator what each answer risks, and keeps the run until one is given', async () => {
    const { library, erase } = await rentFrom({ lands: 'after', undo: 'plain' });
    await library.skip('40d');
    const [{ id }] = await suite.sql('select id from breakwater.run where parked');
    const run = await library.durable.inspector.overview(id);
    expect(recoveryActionsFor({ ...run!, stranded: false })).toMatchObject([
      { name: 'resume' },
      { name: 'done', warning: expect.stringMatching(/nothing will reverse it/) },
      { name: 'not-done', warning: expect.stringMatching(/reversed twice/) },
    ]);
    await expect(erase()).rejects.toThrow(/is parked at a write/);
    await library.say('done');
    await erase();
    expect(await suite.sql('select from breakwater.entry where run = $1', [id])).toEqual([]);
  });
});
