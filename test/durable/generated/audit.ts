import { isDeepStrictEqual } from 'node:util';
import { decode } from '../../../src/durable/storage/stored-value.ts';
import { generatedBank, type BodyTrace, harness } from './interpreter.ts';
import type { Scenario } from './scenario.ts';

interface Effect {
  reference: string;
  knowing: string;
  undos: number[];
}

type Sql = (text: string) => Promise<any[]>;

async function readEffects(sql: Sql): Promise<Effect[]> {
  const rows = await sql('select * from effects');
  const undosOf = (reference: string) =>
    rows.filter((row) => row.undoes && row.reference === reference).map((row) => row.tick);
  const done = rows.filter((row) => !row.undoes);
  const strays = rows.filter((row) => !done.some(({ reference }) => reference === row.reference));
  return [
    ...done.map(({ reference, knowing }) => ({ reference, knowing, undos: undosOf(reference) })),
    ...strays.map(({ reference }) => ({ reference, knowing: 'only undone', undos: [] })),
    ...generatedBank.bookings.map(({ reference, note, reversals }) => ({
      reference,
      knowing: note!,
      undos: reversals,
    })),
  ];
}

/**
 * The last execution of each body went from its start to its end with no crash. So an ending is one that a run
 * without crashes can reach if that execution explains it, and every effect in the world, and was told the truth.
 */
export async function audit(scenario: Scenario, sql: Sql) {
  const effects = await readEffects(sql);
  const rows = await sql(
    `select reference, case when parked then 'parked' else status end as status, result, problem from breakwater.run`,
  );
  const runOf = (path: string) => rows.find(({ reference }) => reference === harness.traces.get(path)?.id);
  const faults: string[] = [];
  const check = (holds: unknown, fault: string) => holds || faults.push(fault);
  const effectsOf = (reference: string) => effects.filter((effect) => effect.reference === reference);

  for (const { reference, knowing, undos } of effects) {
    const cut = reference.lastIndexOf('/');
    const path = reference.slice(0, cut);
    const asked = harness.traces.get(path)?.asked.get(reference.slice(cut + 1));
    const status = runOf(path)?.status;
    check(status, `${reference} belongs to no run`);
    check(effectsOf(reference).length === 1, `${reference} happened more than once`);
    check(asked?.knowing === knowing, `${reference} happened after "${knowing}", not "${asked?.knowing}"`);
    const isVoid = asked?.part.kind === 'call' && asked.part.conduct === 'void';
    if (!(isVoid && status === 'parked'))
      check(
        undos.length === Number(isVoid || status === 'undone'),
        `${reference} has ${undos.length} undos, and its run is ${status}`,
      );
  }

  const undoTicks = (path: string): number[] =>
    (harness.traces.get(path)?.given ?? [])
      .filter(({ reason }) => !reason)
      .toReversed()
      .flatMap(({ step }) => [
        ...effectsOf(`${path}/${step}`).flatMap(({ undos }) => undos),
        ...undoTicks(`${path}/${step}`),
      ]);

  function checkAnswers(path: string, { given, asked }: BodyTrace) {
    const words = new Set<string>();
    for (const { step, value, reason } of given) {
      const [reference, { part }] = [`${path}/${step}`, asked.get(step)!];
      const happened = effectsOf(reference).length > 0;
      const told = `${reference} gave ${reason ?? value}`;
      if (part.kind === 'transaction') check(happened === !reason && part.refuses === !!reason, told);
      if (part.kind === 'call') {
        const refusal = { declines: 'declined', void: 'VOID' }[part.conduct as string];
        const isTrue = reason === refusal && happened === (part.conduct !== 'declines');
        check(reason === 'unconfirmed' ? part.plain && !happened : isTrue, told);
      }
      if (part.kind === 'signal') {
        check(
          value === null ? part.sent !== 'early' : part.sent !== 'never' && !words.has(part.name + value),
          told,
        );
        words.add(part.name + value);
      }
      if (part.kind === 'child')
        check(
          isDeepStrictEqual(harness.traces.get(reference)!.ending, reason ? { reason } : { result: value }),
          told,
        );
    }
  }

  function checkEnding(path: string, { asked, given, ending }: BodyTrace, { status, result, problem }: any) {
    const parent = path.includes('/') ? runOf(path.slice(0, path.lastIndexOf('/'))) : undefined;
    const value: any = result && decode(result);
    const steps = [...asked].map(([step, each]) => ({ ...each, effect: effectsOf(`${path}/${step}`)[0] }));
    const isIrreversible = steps.some(
      ({ part, effect }: any) => part.pointOfNoReturn && effect && part.conduct !== 'void',
    );
    const interruptions = parent
      ? [parent.status === 'undone' && 'cancelled']
      : [scenario.cancelAtMinute !== undefined && 'cancelled', scenario.deadlineMinutes && 'deadline'];
    // The engine parks a run whose body returns while the loser of a race is still at work.
    const unfinished = /returned before its step '(.+?)' had finished/.exec(problem ?? '')?.[1] ?? '';
    const leftALoser =
      !scenario.isStraight && asked.has(unfinished) && !given.some(({ step }) => step === unfinished);
    const isExplained = {
      done:
        isDeepStrictEqual(ending, { result: value }) &&
        parent?.status !== 'undone' &&
        steps.every(
          ({ part, effect, beforeEnd }) =>
            part.kind !== 'transaction' || part.refuses || !beforeEnd || effect,
        ),
      undone:
        !isIrreversible &&
        (interruptions.includes(value?.reason) || isDeepStrictEqual(ending, { reason: value?.reason })),
      parked: ending && ('reason' in ending ? isIrreversible : leftALoser),
    }[status as string];
    check(
      isExplained,
      `${path} is ${status} with ${JSON.stringify(value)}, and its body ended in ${JSON.stringify(ending)}`,
    );
  }

  for (const [path, trace] of harness.traces) {
    const run = runOf(path);
    if (!run) continue;
    checkAnswers(path, trace);
    checkEnding(path, trace, run);
    const ticks = undoTicks(path);
    check(
      ticks.every((each, i) => i === 0 || each > ticks[i - 1]!),
      `${path} was not undone in reverse order`,
    );
  }
  check(rows.length <= harness.traces.size, 'A child was started twice');

  const { status = 'refused', result } = runOf('run') ?? {};
  const world = effects.map(({ reference, undos }) => `${reference} ${undos.length}`).sort();
  return { faults, ending: { status, result: result && decode(result), world } };
}
