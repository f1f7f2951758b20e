// Each round is one generated workflow, and their seeds count up. PROPERTY_SEED=29 PROPERTY_ROUNDS=1 runs that of seed 29 alone.
import { beforeAll, expect, it } from '@jest/globals';
import { BreakwaterError } from 'breakwater';
import { describeOnPostgres } from '../../support/postgres.ts';
import { type Engine, useEngines } from '../engine.ts';
import { failingDatabase } from '../failing-database.ts';
import { propertyOptions } from '../../support/property.ts';
import { audit } from './audit.ts';
import { EFFECTS_TABLE, interpreter, generatedBank, harness, testSignal } from './interpreter.ts';
import { generateScenario, MAX_ITERATIONS, flatten, type Scenario, randomOf } from './scenario.ts';

/** Between them they have every kind of instruction, a cancel, a deadline and a point of no return. */
const USUAL_SEEDS = [4, 6, 7, 10, 14, 15, 29];
const usual = { seed: 0, numRuns: USUAL_SEEDS.length };
const { seed: firstSeed, numRuns } = propertyOptions(usual);
const isUsual = firstSeed === usual.seed && numRuns === usual.numRuns;
const seeds = isUsual ? USUAL_SEEDS : Array.from({ length: numRuns }, (_, round) => firstSeed + round);
const MINUTE = 60_000;
const LATER_MINUTE = 80;
/** Those that write a journal, or take a run. */
const WRITES = /ours as materialized/;

describeOnPostgres('a generated workflow', () => {
  const suite = useEngines();
  beforeAll(() => suite.sql(EFFECTS_TABLE));

  /** Runs a scenario to its end, as a client would that repeats whatever it gets no answer to. */
  async function perform(engine: Engine, scenario: Scenario, pass: number) {
    const tables = ['effects', 'breakwater.run', 'breakwater.entry', 'breakwater.signal'];
    await suite.sql(tables.map((table) => `delete from ${table}`).join(';'));
    generatedBank.reset();
    harness.traces.clear();
    const random = randomOf(scenario.seed + pass);
    harness.chance = (step) =>
      scenario.isStraight ? scenario.seed / 4 + step.length : Math.floor(random() * 6);

    const retryUntilAnswered = (work: () => Promise<unknown>): Promise<unknown> =>
      engine.run(work).catch((error) => {
        if (!(error instanceof BreakwaterError)) throw error;
        if (error.code === 'OUTCOME_UNKNOWN' || error.code === 'DATABASE_BUSY')
          return retryUntilAnswered(work);
      });
    const isHeld = async () =>
      (
        await suite.sql(
          `update breakwater.run set leased_until = '-infinity' where lease is not null returning id`,
        )
      ).length > 0;
    const skip = async (minutes: number) => {
      do await retryUntilAnswered(() => engine.durable.testDriver.skipTime(0));
      while (await isHeld());
      if (minutes > 0) await retryUntilAnswered(() => engine.durable.testDriver.skipTime(minutes * MINUTE));
    };
    const send = async (when: string) => {
      const keys = flatten(scenario.part).filter((part) => part.kind === 'signal' && part.sent === when);
      if (keys.length === 0) return;
      await engine.run(() =>
        suite.database.db.unitOfWork((tx) => {
          for (const { name } of keys)
            for (let iteration = 0; iteration < MAX_ITERATIONS; iteration += 1)
              for (const key of [name, `${name}.${iteration}`]) testSignal.send(tx, key, iteration);
        }),
      );
    };

    const deadline = scenario.deadlineMinutes && scenario.deadlineMinutes * MINUTE;
    await send('early');
    await retryUntilAnswered(() =>
      interpreter.start(engine.db, { path: 'run', part: scenario.part }, { id: 'run', deadline }),
    );
    let minute = 0;
    const events = [
      { at: LATER_MINUTE, happen: () => send('later') },
      {
        at: scenario.cancelAtMinute,
        happen: () => isHeld().then(() => retryUntilAnswered(() => interpreter.cancel(engine.db, 'run'))),
      },
    ].filter(({ at }) => at !== undefined);
    const isOver = async () =>
      (await suite.sql(`select from breakwater.run where status = 'pending' and not parked`)).length === 0;
    for (const { at, happen } of events.sort((a, b) => a.at! - b.at!)) {
      if (await isOver()) break;
      if (at! > 0) await skip(at! - minute);
      minute = at!;
      await happen();
    }
    for (let rounds = 0; rounds < 8 && !(await isOver()); rounds += 1) await skip(rounds === 0 ? 1 : 360);
    return audit(scenario, suite.sql);
  }

  it.each(seeds)('of seed %d ends soundly, whatever strikes and wherever', async (seed) => {
    const scenario = generateScenario(seed);
    const { control, database } = failingDatabase(suite.database, WRITES);
    const engine = await suite.start([interpreter], { database, upstreams: [generatedBank.api] });
    const background = engine.record('background.failed');
    const passes: ({ mishap: string } & Awaited<ReturnType<typeof perform>>)[] = [];
    const pass = async (mishap: string) =>
      passes.push({ mishap, ...(await perform(engine, scenario, passes.length)) });

    await engine.durable.testDriver.crashAtEveryPoint((point) => pass(`a crash at point ${point}`));

    for (let commit = 1; commit === 1 || control.struck; commit += 1) {
      Object.assign(control, {
        failure: { commit, when: 'after', lasting: false },
        commits: 0,
        struck: false,
      });
      await pass(`no answer to commit ${commit}`);
    }
    control.failure = undefined;

    // The holder freezes, another takes over and goes on, and the first wakes up unaware.
    for (let effect = 1, effects = 1; effects >= effect; effect += 1) {
      effects = 0;
      harness.beforeEffect = async () => {
        if (++effects !== effect) return;
        await engine.run(async () => {
          await suite.sql(
            `update breakwater.run set lease = gen_random_uuid(), leased_until = '-infinity' where lease is not null`,
          );
          await engine.durable.testDriver.skipTime(0);
        });
      };
      await pass(`a take-over before effect ${effect}`);
    }
    harness.beforeEffect = async () => {};

    const faults = passes.flatMap(({ mishap, faults }) => faults.map((fault) => `With ${mishap}: ${fault}`));
    expect(faults).toEqual([]);
    expect(background).toEqual([]);
    if (scenario.isStraight)
      for (const { mishap, ending } of passes)
        expect({ mishap, ending }).toEqual({ mishap, ending: passes[0]!.ending });
  });
});
