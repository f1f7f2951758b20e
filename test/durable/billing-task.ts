import { BreakwaterError, type Db, task, type TaskContext } from 'breakwater';
import type { useBilling } from './billing.ts';

export type Body = (db: Db, context: TaskContext) => unknown;

export const later = () => new BreakwaterError('LATER', 'Try later.', { retryAfterMs: 0 });

/** A task whose function each test gives, with an operator's ways to deal with it. */
export function billingTask(name: string, suite: () => ReturnType<typeof useBilling>, options: object = {}) {
  let body: Body;
  const definition = task(name, {
    retry: { attempts: 4 },
    run: (_: void, context) => body(context.db, context),
    ...options,
  });
  const job = {
    definition,
    /** As a deploy does. */
    use: (work: Body) => void (body = work),
    enqueue(work: Body, db = suite().app.db) {
      job.use(work);
      return db.unitOfWork((tx) => definition.enqueue(tx));
    },
    /** Runs the tasks until they are gone or dead, and gives how each attempt of this one ended. */
    async drain() {
      const outcomes: string[] = [];
      const stop = suite().first.runtime.events.on('task.finished', (event) => {
        if (event.task === name) outcomes.push(event.outcome);
      });
      while (await suite().app.runTasks());
      stop();
      return outcomes.join(' ');
    },
    play: (work: Body, db?: Db) => job.enqueue(work, db).then(() => job.drain()),
    deadLetters: async () => (await suite().first.durable!.status()).deadLetters,
    problem: async () => (await job.deadLetters()).map(({ problem }) => problem).join('\n'),
    async retry(resend = false) {
      await suite().first.durable!.operator.retryDeadLetter((await job.deadLetters())[0]!.id, { resend });
      return job.drain();
    },
  };
  return job;
}
