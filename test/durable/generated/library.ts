import { beforeAll, beforeEach } from '@jest/globals';
import { BreakwaterError, type Db, signal, type Transaction } from 'breakwater';
import { milliseconds } from '../../../src/core/values/duration.ts';
import { type EngineOptions, useEngines } from '../engine.ts';
import { bank } from './bank.ts';

export const [bankA, bankB] = [bank('bankA'), bank('bankB')];
export const returned = signal<string>('returned');

export const refuse = () => {
  throw new BreakwaterError('NO_COPIES', 'There are no copies.');
};

const enter = (tx: Transaction, line: string) => tx.query('insert into log (line) values ($1)', [line]);

/** A transaction that leaves a line in the log, as does its undo. */
export const logged = (line: string, more = {}) => ({
  run: async (tx: Transaction) => (await enter(tx, line), line),
  undo: (tx: Transaction) => enter(tx, `undo ${line}`),
  ...more,
});

/** A lending library, with a log and two banks. */
export function useLibrary(options?: Parameters<typeof useEngines>[0]) {
  const suite = useEngines(options);
  beforeAll(() => suite.sql('create table log (id serial, line text)'));
  beforeEach(async () => {
    for (const each of [bankA, bankB]) each.reset();
    await suite.sql('delete from log');
  });

  async function open(definitions: any[], more: EngineOptions = {}) {
    const engine = await suite.start(definitions, { upstreams: [bankA.api, bankB.api], ...more });
    const [main] = definitions;
    const skip = (duration: any = 0) => engine.durable.testDriver.skipTime(milliseconds(duration));
    const as = (db: Db) => ({
      start: (input?: unknown, options?: object) =>
        engine.run<Promise<any>>(() => main.start(db, input, options)),
      get: (id: string) => engine.run<Promise<any>>(() => main.get(db, id)),
      cancel: (id: string) => engine.run<Promise<any>>(() => main.cancel(db, id)),
      async send(key: string, value: string) {
        await engine.run(() => db.unitOfWork((tx) => returned.send(tx, key, value)));
        if (!more.workers) await skip();
      },
    });
    const parked = engine.record('workflow.parked');
    /** Gives the operator's word on the one parked run. */
    async function say(verdict?: 'done' | 'not-done', value?: unknown) {
      const [{ id }] = await suite.sql('select id from breakwater.run where parked');
      const { operator } = engine.durable;
      await (verdict ? operator.resolveWorkflow(id, verdict, undefined, value) : operator.resumeWorkflow(id));
      await skip();
    }
    return { ...engine, ...as(engine.db), as, skip, parked, say };
  }

  const log = async () => (await suite.sql('select line from log order by id')).map(({ line }) => line);
  return { suite, open, log };
}
