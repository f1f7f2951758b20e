import { workflow, type WorkflowRun } from 'breakwater';
import { z } from 'zod';
import { bankA, logged, returned } from '../generated/library.ts';

export const dunningWith = (body: (run: WorkflowRun, input: any) => Promise<unknown>, options = {}) =>
  workflow('dunning', body, options);

export const note = (run: WorkflowRun, name: string) => run.transaction(name, logged(name));
export const wait = (run: WorkflowRun, name = 'payment') => run.waitFor(name, returned, { key: run.id });

interface Change {
  before?: (run: WorkflowRun, input: any) => unknown;
  after?: (run: WorkflowRun) => unknown;
  open?: object;
  call?: string;
  charge?: object;
  wait?: string;
  field?: string;
  version?: number;
}

/** The workflow that the tests deploy, with one change or none. */
export const dunning = ({ field = 'invoice', version, ...change }: Change = {}) =>
  dunningWith(
    async (run, input) => {
      await run.transaction('open', logged('open', change.open));
      await run.call(change.call ?? 'charge', { ...bankA.payment(input[field]), ...change.charge });
      await change.before?.(run, input);
      const heard = await wait(run, change.wait);
      await change.after?.(run);
      return heard;
    },
    { version, schema: z.object({ [field]: z.string() }) },
  );

export const withFee = dunning({ before: (run) => note(run, 'fee') });
export const patched = dunning({ before: async (run) => (await run.patched('add-fee')) && note(run, 'fee') });

export const INVOICE = { invoice: 'i' };

/** Changes that the waiting runs can't follow, with the cause and the step that are reported. */
export const breakingChanges: [string, ReturnType<typeof dunning>, string, string | null][] = [
  ['a step before the wait', withFee, 'steps', 'payment'],
  ['a renamed call', dunning({ call: 'bill' }), 'steps', 'charge'],
  ['a renamed wait', dunning({ wait: 'money' }), 'steps', 'payment'],
  [
    'a wait for another key',
    dunning({ before: (run) => run.waitFor('payment', returned, { key: 'k' }) }),
    'steps',
    'payment',
  ],
  ['a renamed field', dunning({ field: 'bill' }), 'schema', null],
  ['another kind of step', dunningWith((run) => run.step('open', () => 1)), 'steps', 'open'],
  [
    'a TypeError between finished steps',
    dunning({ before: (_, input) => input.no.such }),
    'throws',
    'payment',
  ],
  ['a transaction without its undo', dunning({ open: { undo: undefined } }), 'undo', 'open'],
  ['a call without its undo', dunning({ charge: { undo: undefined } }), 'undo', 'charge'],
  [
    'a TypeError after the wait has been asked for',
    dunning({ before: (run, input) => Promise.all([wait(run), input.no.such]) }),
    'throws',
    'charge',
  ],
];
