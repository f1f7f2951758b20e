import { BreakwaterError, signal, workflow, type WorkflowRun } from 'breakwater';
import { bank, tick } from './bank.ts';
import { MAX_ITERATIONS, type Instruction } from './scenario.ts';

/** What one execution of a body, from its start, has asked for and been given. */
export interface BodyTrace {
  id: string;
  /** By step, with all that the body had been given by then. */
  asked: Map<string, { part: Instruction; knowing: string; beforeEnd: boolean }>;
  given: { step: string; value?: any; reason?: string }[];
  ending?: { result: string } | { reason: string };
}

export const generatedBank = bank();
export const testSignal = signal<number>('word');
export const EFFECTS_TABLE = 'create table effects (reference text, knowing text, undoes boolean, tick int)';

export const harness = {
  /** The latest of each run, by the path of steps that leads to it. */
  traces: new Map<string, BodyTrace>(),
  /** Gives what a `step` reads. */
  chance: (_step: string) => 0,
  /** Awaited by each function of a step, before its effect. */
  beforeEffect: async () => {},
};

const reasonOf = (error: any): string => error.reason ?? error.code;

/** Does what a scenario says. Each effect carries all that the body knew when it asked for it. */
export const interpreter = workflow(
  'generated',
  async (run, { path, part }: { path: string; part: Instruction }): Promise<string> => {
    const trace: BodyTrace = { id: run.id, asked: new Map(), given: [] };
    harness.traces.set(path, trace);
    try {
      await interpret(run, trace, path, part, '');
      trace.ending = { result: historyOf(trace) };
      return trace.ending.result;
    } catch (error) {
      trace.ending = { reason: reasonOf(error) };
      throw error;
    }
  },
);

function historyOf({ given }: BodyTrace) {
  return given.map(({ step, value, reason }) => `${step}=${reason ?? value}`).join(' ');
}

async function interpret(
  run: WorkflowRun,
  trace: BodyTrace,
  path: string,
  part: Instruction,
  iteration: string,
): Promise<unknown> {
  const step = part.name + iteration;
  const reference = `${path}/${step}`;
  const knowing = historyOf(trace);
  const inner = (each: Instruction, itsIteration = iteration) =>
    interpret(run, trace, path, each, itsIteration);
  const record = async <T>(result: Promise<T>) => {
    trace.asked.set(step, { part, knowing, beforeEnd: !trace.ending });
    try {
      const value = await result;
      trace.given.push({ step, value });
      return value;
    } catch (error) {
      trace.given.push({ step, reason: reasonOf(error) });
      throw error;
    }
  };
  const randomStep = () => record(run.step(step, () => harness.chance(reference)));

  switch (part.kind) {
    case 'transaction':
      return record(run.transaction(step, transaction(part, reference, knowing)));
    case 'call':
      return record(run.call(step, call(part, reference, knowing)).then(() => 'paid'));
    case 'sleep':
      return record(run.sleep(step, `${part.hours}h`));
    case 'signal': {
      const key = part.keyPerIteration ? step : part.name;
      return record(run.waitFor(step, testSignal, { key, timeout: `${part.hours}h` }));
    }
    case 'child':
      return record(run.child(step, interpreter, { path: reference, part: part.parts[0] }));
    case 'throw':
      throw new BreakwaterError('THROWN', 'The body says no.');
    case 'branch':
      return inner(part.parts[(await randomStep()) % 2]!);
    case 'try':
      return inner(part.parts[0]).catch(() => inner(part.parts[1]));
    case 'all':
      return Promise.all(part.parts.map((each) => inner(each)));
    case 'race':
      return Promise.race(part.parts.map((each) => inner(each)));
    case 'loop':
      for (let left = (await randomStep()) % MAX_ITERATIONS; left >= 0; left -= 1)
        await inner(part.parts[0], `.${left}`);
      return;
    case 'chain':
      for (const each of part.parts) await inner(each);
  }
}

function transaction(
  { refuses, pointOfNoReturn }: Instruction & { kind: 'transaction' },
  reference: string,
  knowing: string,
) {
  const note = async (tx: any, undoes: boolean) => {
    await harness.beforeEffect();
    await tx.query('insert into effects values ($1, $2, $3, $4)', [reference, knowing, undoes, tick()]);
  };
  return {
    pointOfNoReturn,
    async run(tx: any) {
      await note(tx, false);
      if (refuses) throw new BreakwaterError('REFUSED', 'The transaction says no.');
      return 'noted';
    },
    undo: (tx: any) => note(tx, true),
  };
}

function call(
  { conduct, plain, pointOfNoReturn }: Instruction & { kind: 'call' },
  reference: string,
  note: string,
) {
  const { api } = generatedBank;
  return {
    pointOfNoReturn,
    async run() {
      await harness.beforeEffect();
      const outcome = await api[plain ? 'payPlainly' : 'pay']({ reference, conduct, note });
      return outcome.kind === 'done' && conduct === 'void'
        ? ({ kind: 'refused', reason: 'VOID' } as const)
        : outcome;
    },
    async confirm() {
      const found = await api.find(reference);
      if (found?.conduct === 'void') throw new BreakwaterError('VOID', 'The payment is void.');
      return found;
    },
    undo: async () => (await harness.beforeEffect(), api.reverse(reference)),
  };
}
