import { setTimeout } from 'node:timers/promises';
import type { Context } from 'breakwater';
import { forgetful, forgetfulTask, hearLate, refund, sendLetter } from '../workflows/troubles.ts';

export const resolvers = {
  Query: {
    storeTwice: (_: unknown, { text }: any, { db }: Context) =>
      db.unitOfWork(async (tx) => {
        await tx.query('create temporary table secrets (text text primary key) on commit drop');
        await db.read((em) => em.execute('insert into secrets values (?), (?)', [text, text]));
      }),
    castToNumber: (_: unknown, { text }: any, { db }: Context) => db.query('select $1::int', [text]),
    parseAsJson: (_: unknown, { text }: any) => JSON.parse(text),
  },
  Mutation: {
    parkSaga: async (_: unknown, { note }: any, { db }: Context) => (await refund.start(db, { note })).id,
    failTask: (_: unknown, { note }: any, { db }: Context) =>
      db.unitOfWork((tx) => sendLetter.enqueue(tx, { note })),
    hearRefusalLate: async (_: unknown, __: unknown, { db }: Context) => (await hearLate.start(db)).result,
    forgetToAwait: async (_: unknown, { where }: any, { db }: Context) =>
      where === 'task'
        ? db.unitOfWork((tx) => forgetfulTask.enqueue(tx, null))
        : (await forgetful.start(db, where)).status,
    async rejectUnheard() {
      void Promise.reject(new Error('Nobody waits for this.'));
      await setTimeout(500);
      return 'answered';
    },
  },
};
