// Generates the code of a task or of resolvers, and a second version that its repeats run. Whatever the two have in
// common, no effect may happen twice, and work that reports success must have made every effect of the code that ran last.
import { beforeEach, expect, it } from '@jest/globals';
import { type Context, type Db, idempotentWrite, unwrap, upstream, workflow, write } from 'breakwater';
import { propertyOptions } from '../support/property.ts';
import { billingTask, later } from './billing-task.ts';
import { credit, Meter, useBilling } from './billing.ts';
import { gate } from './engine.ts';

const { seed: SEED, numRuns: ROUNDS } = propertyOptions({ seed: 1, numRuns: 80 });

const WRITES = ['post', 'mail', 'ship', 'charge', 'refund', 'book'] as const;
const COMMITS = ['update', 'unit', 'em', 'statement', 'start'] as const;
const FAULTS = [
  'outage',
  'outage after',
  'crash',
  'crash after',
  'lost request',
  'lost answer',
  'refusal',
] as const;
const MOST_EFFECTS = 5;

/** Its `id` says which effect it is. How it is made, and with which value, may differ between two versions. */
interface Effect {
  readonly id: number;
  readonly api: (typeof WRITES)[number] | (typeof COMMITS)[number];
  readonly value: number;
  readonly field: number;
}

interface Version {
  readonly effects: Effect[];
  readonly join: keyof typeof joins;
}

interface Case {
  readonly versions: [Version, Version];
  /** By an effect's id. Each strikes once. */
  readonly faults: Record<number, (typeof FAULTS)[number]>;
  /** Each version has its writes, each by another operation, and then at most one commit. */
  readonly keepsTaskRules: boolean;
}

/** One case as it is being played. */
let stage: Pick<Case, 'versions' | 'faults'> & {
  attempts: number;
  sent: { id: number; key: string | undefined }[];
  crash: ReturnType<typeof gate>;
};

function strikes(id: number, fault: Case['faults'][number]) {
  return stage.faults[id] === fault && delete stage.faults[id];
}

async function receive({ id }: Pick<Effect, 'id' | 'value'>, key?: string) {
  if (strikes(id, 'refusal')) throw 'declined';
  if (strikes(id, 'lost request')) throw new Error('The line is down.');
  if (!stage.sent.some((each) => key !== undefined && each.key === key)) stage.sent.push({ id, key });
  if (strikes(id, 'lost answer')) throw new Error('The line is down.');
  if (strikes(id, 'crash after')) await stage.crash.pass();
}

const refusals = {
  classifyError: (error: unknown) => (error === 'declined' ? { refused: error } : undefined),
};
const plain = () => write((input: any) => receive(input), refusals);
const keyed = () =>
  idempotentWrite((input: any, { idempotencyKey }) => receive(input, idempotencyKey), refusals);
const partner = upstream('partner', {
  retry: { retries: 0 },
  operations: {
    post: plain(),
    mail: plain(),
    ship: plain(),
    charge: keyed(),
    refund: keyed(),
    book: keyed(),
  },
});

const count = (meter: { credit: number; state: string }, value: number) =>
  void Object.assign(meter, { credit: meter.credit + 1, state: String(value) });
const topUp = workflow('top-up', (run, { id, value }: { id: number; value: number }) =>
  run.transaction('count', async (tx) => count((await tx.lock(Meter, id))!, value)),
);
const commits: Record<(typeof COMMITS)[number], (db: Db, id: number, value: number) => Promise<unknown>> = {
  update: (db, id) => credit(db, id, 1),
  unit: (db, id, value) => db.unitOfWork(async (tx) => count((await tx.lock(Meter, id))!, value)),
  em: (db, id, value) => db.unitOfWork(async ({ em }) => count(await em.findOneOrFail(Meter, id), value)),
  statement: (db, id, value) =>
    db.query('update meter set credit = credit + 1, state = $2 where id = $1', [id, value]),
  start: (db, id, value) => topUp.start(db, { id, value }),
};
const isCommit = ({ api }: Effect) => api in commits;

async function make(db: Db, effect: Effect) {
  const { id, api, value } = effect;
  if (strikes(id, 'outage')) throw later();
  if (strikes(id, 'crash')) await stage.crash.pass();
  if (isCommit(effect)) await commits[api as 'update'](db, id, value);
  else {
    const outcome = await partner[api as 'post']({ id, value });
    if (outcome.kind === 'refused') throw later();
    unwrap(outcome);
  }
  if (strikes(id, 'crash after')) await stage.crash.pass();
  if (strikes(id, 'outage after')) throw later();
}

type Parts = (() => Promise<void>)[];

const joins = {
  async inOrder(parts: Parts) {
    for (const part of parts) await part();
  },
  together: (parts: Parts) => Promise.all(parts.map((part) => part())),
  async pastFailures(parts: Parts) {
    const errors: unknown[] = [];
    for (const part of parts) await part().catch((error) => errors.push(error));
    if (errors.length > 0) throw errors[0];
  },
};

/** With `commitLast`, the commit waits until every write has succeeded, as a task's rules intend. */
async function runVersion(db: Db, { effects, join }: Version, commitLast: boolean) {
  const partsOf = (some: Effect[]) => some.map((effect) => () => make(db, effect));
  if (!commitLast) return joins[join](partsOf(effects));
  await joins[join](partsOf(effects.filter((effect) => !isCommit(effect))));
  return joins.inOrder(partsOf(effects.filter(isCommit)));
}

function generate(seed: number): Case {
  let state = Math.imul(seed, 0x9e3779b1);
  const below = (limit: number) => {
    state = (state + 0x6d2b79f5) | 0;
    const mixed = Math.imul(state ^ (state >>> 15), 0x85ebca6b);
    return (Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35) >>> 8) % limit;
  };
  const oneOf = <T>(all: readonly T[]) => all[below(all.length)]!;
  const keepsTaskRules = below(3) > 0;
  let ids = 0;
  const freeWrite = (others: Effect[]) =>
    oneOf(WRITES.filter((api) => !keepsTaskRules || others.every((other) => other.api !== api)));
  const add = (effects: Effect[]) => {
    const mayCommit = !keepsTaskRules || !effects.some(isCommit);
    const api = mayCommit && below(5) < 2 ? oneOf(COMMITS) : freeWrite(effects);
    return effects.toSpliced(below(effects.length + 1), 0, {
      id: (ids += 1),
      api,
      value: 0,
      field: below(2),
    });
  };
  const changeOne = (change: (effect: Effect, all: Effect[]) => Partial<Effect>) => (effects: Effect[]) => {
    const chosen = effects[below(effects.length || 1)];
    return effects.map((effect) => (effect === chosen ? { ...effect, ...change(effect, effects) } : effect));
  };
  const changes: ((effects: Effect[]) => Effect[])[] = [
    add,
    (effects) => effects.toSpliced(below(effects.length || 1), 1),
    (effects) => effects.reduce<Effect[]>((all, effect, i) => all.toSpliced(below(i + 1), 0, effect), []),
    // Another effect takes its place, as the next item of a list does once the first is gone.
    changeOne(() => ({ id: (ids += 1) })),
    changeOne(() => ({ value: 1 + below(1e6) })),
    changeOne((effect, all) => ({ api: isCommit(effect) ? oneOf(COMMITS) : freeWrite(all) })),
  ];

  let first: Effect[] = [];
  for (let left = 1 + below(3); left > 0; left -= 1) first = add(first);
  let second = first;
  for (let left = below(3); left > 0; left -= 1) second = oneOf(changes)(second);
  const faults: Case['faults'] = {};
  for (let left = 1 + below(2); left > 0; left -= 1) {
    const effect = oneOf(first);
    faults[effect.id] = oneOf(isCommit(effect) ? FAULTS.slice(0, 4) : FAULTS);
  }
  const version = (effects: Effect[]) => ({ effects, join: oneOf(Object.keys(joins) as Version['join'][]) });
  return { versions: [version(first), version(second)], faults, keepsTaskRules };
}

const job = billingTask('job', () => suite, { retry: { attempts: 6 } });
const versionOfRequest = new WeakMap<Context, Version>();
const nextVersion = () => stage.versions[Math.min(stage.attempts++, 1)]!;

const suite = useBilling({
  workflows: [job.definition, topUp],
  upstreams: [partner],
  sdl: 'type Mutation { work(field: Int!): Boolean }',
  resolvers: {
    Mutation: {
      async work(_: unknown, { field }: any, context: Context) {
        if (field === 0) versionOfRequest.set(context, nextVersion());
        const { effects, join } = versionOfRequest.get(context)!;
        await runVersion(
          context.db,
          { join, effects: effects.filter((each) => each.field === field) },
          false,
        );
        return true;
      },
    },
  },
});

beforeEach(async () => {
  await suite.first.fleet.forceBreaker({ upstream: 'partner', mode: 'closed' });
  await suite.sql(
    `insert into meter select n, 'a', 0, null, '' from generate_series(1, ${MOST_EFFECTS}) n on conflict do nothing`,
  );
});

/**
 * Calls `attempt` until it gives true. One that comes to the crash stands still and loses its lease. It goes on at the
 * very end, as a process does that was only frozen.
 */
async function repeat(attempt: () => Promise<boolean>) {
  const frozen: Promise<unknown>[] = [];
  const crashes: (() => void)[] = [];
  let hasEnded = false;
  for (let round = 0; round < 8 && !hasEnded; round += 1) {
    const crash = (stage.crash = gate());
    crashes.push(crash.open);
    const running = attempt();
    const result = await Promise.race([running, crash.reached]);
    hasEnded = result === true;
    if (result !== undefined) continue;
    frozen.push(running);
    await suite.sql(
      `update breakwater.run set lease = gen_random_uuid(), leased_until = '-infinity' where lease is not null and kind <> 'workflow'`,
    );
  }
  stage.faults = {};
  for (const open of crashes) open();
  await Promise.all(frozen);
  return hasEnded;
}

/** Each gives whether the work reported success. */
const drivers = {
  task: async ({ keepsTaskRules }: Case) => {
    await job.enqueue((db) => runVersion(db, nextVersion(), keepsTaskRules));
    const hasEnded = await repeat(async () => (await suite.app.runTasks()) === 0);
    return hasEnded && (await job.deadLetters()).length === 0;
  },
  request: async () => {
    const options = { as: 'member-1', headers: { 'idempotency-key': 'key-1' } };
    const mutation = 'mutation { a: work(field: 0) b: work(field: 1) }';
    const answers: ReturnType<typeof suite.app.request>[] = [];
    await repeat(async () => {
      answers.push(suite.app.request(mutation, options));
      const { errors } = await answers.at(-1)!;
      // The client gives up on a repeat that has taken another path, as the next one would take it too.
      return !errors || errors[0]!.message.includes('could not finish');
    });
    return !(await answers.at(-1)!).errors;
  },
};

async function play(given: Case, drive: (given: Case) => Promise<boolean>) {
  await suite.sql('update meter set credit = 0; delete from breakwater.run; delete from breakwater.entry');
  stage = { versions: given.versions, faults: { ...given.faults }, attempts: 0, sent: [], crash: gate() };
  const succeeded = await drive(given);
  await suite.app.skipTime(0);
  const times = (await suite.credits()).map(
    (made, i) => made + stage.sent.filter(({ id }) => id === i + 1).length,
  );
  const last = given.versions[Math.min(stage.attempts - 1, 1)]!;
  const problems = [
    ...times.flatMap((made, i) => (made > 1 ? `effect ${i + 1} happened ${made} times` : [])),
    ...last.effects.flatMap(({ id }) => (succeeded && times[id - 1] === 0 ? `effect ${id} was lost` : [])),
  ];
  return { problems, finishedInRepeat: succeeded && stage.attempts > 1 };
}

/** A crash after a task's commit ends it as done, so it hides that the code would have gone on to break a rule. */
function withoutCrashes({ faults, ...rest }: Case): Case {
  const outages = Object.entries(faults).map(([id, fault]) => [id, fault.replace('crash', 'outage')]);
  return { ...rest, faults: Object.fromEntries(outages) };
}

const seeds = (rounds: number) => Array.from({ length: rounds }, (_, round) => SEED * 1_000_000 + round);
const report = (seed: number, given: Case, problems: string[]) =>
  problems.length > 0 ? [`${seed}: ${problems.join(', ')} in ${JSON.stringify(given)}`] : [];
const timeoutMs = 60_000 + ROUNDS * 1_000;

it.each(['task', 'request'] as const)(
  'a %s makes each effect at most once, and reports any that is missing',
  async (kind) => {
    const failures: string[] = [];
    let finished = 0;
    for (const seed of seeds(ROUNDS)) {
      const generated = generate(seed);
      const given = kind === 'task' && !generated.keepsTaskRules ? withoutCrashes(generated) : generated;
      const { problems, finishedInRepeat } = await play(given, drivers[kind]);
      failures.push(...report(seed, given, problems));
      if (finishedInRepeat) finished += 1;
    }
    expect(failures).toEqual([]);
    // Refusing every repeat would pass the check above.
    expect(finished / ROUNDS).toBeGreaterThan(0.2);
  },
  timeoutMs,
);

it(
  'so does a task that crashes before or after any commit of its journal',
  async () => {
    const failures: string[] = [];
    const cases = seeds(Math.ceil(ROUNDS / 10)).map(
      (seed) => [seed, withoutCrashes(generate(seed))] as const,
    );
    for (const [seed, given] of cases.filter(([, { keepsTaskRules }]) => keepsTaskRules))
      for (const { ending } of await suite.app.crashAtEveryPoint(() => play(given, drivers.task)))
        failures.push(...report(seed, given, ending.problems));
    expect(failures).toEqual([]);
  },
  timeoutMs,
);
