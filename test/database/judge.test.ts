// Generates tables and concurrent calls, and demands the answers and rows of plain SQL in some one-at-a-time order.
//
//   PROPERTY_ROUNDS=4000   how many rounds, on each database
//   PROPERTY_SEED=7        other tables and calls
//   JUDGE_SCHEMA=17        just that schema's rounds: the same calls, though their timing may differ
//   JUDGE_ONLY=a,b         of the lists in judge/ that have these names, nothing else
//   JUDGE_WITHOUT=a,b      leaves these out
import { describe, expect, test } from '@jest/globals';
import { describeOnPostgres } from '../support/postgres.ts';
import { propertyOptions } from '../support/property.ts';
import { times } from './fixture.ts';
import { CHANGES } from './judge/changes.ts';
import { FEATURES } from './judge/features.ts';
import { KEY_TYPES } from './judge/key-types.ts';
import { LAYOUTS } from './judge/layouts.ts';
import { type ObservedCall, wasBusy } from './judge/play.ts';
import { CALL_KINDS, makeRounds, ROUND_KINDS, ROUNDS_PER_SCHEMA } from './judge/rounds.ts';
import { makeSchema, type Schema, SCHEMAS_FOR_EVERYTHING } from './judge/schema.ts';
import { Selection, TRAITS } from './judge/selection.ts';
import { showCalls, tryRounds } from './judge/trial.ts';
import { VALUE_TYPES } from './judge/value-types.ts';
import { EMBEDDED, type Locale, LOCALES, POSTGRES, type DatabaseKind } from './judge/database-kinds.ts';

const USUAL_SEED = 1;
const MOST_BUSY = 0.02;
const FAILURES_IN_FULL = 3;
const SESSION_TIMEOUT_MS = 300_000;

const options = propertyOptions({ seed: USUAL_SEED, numRuns: SCHEMAS_FOR_EVERYTHING * ROUNDS_PER_SCHEMA });
const seed = String(options.seed);
const { JUDGE_SCHEMA, JUDGE_ONLY, JUDGE_WITHOUT } = process.env;
const [only, without] = [JUDGE_ONLY, JUDGE_WITHOUT].map((names) => (names ? names.split(',') : [])) as [
  string[],
  string[],
];
const selection = new Selection({ only, without });
const schemaCount = Math.ceil(options.numRuns / ROUNDS_PER_SCHEMA);
const numbers = JUDGE_SCHEMA ? [Number(JUDGE_SCHEMA)] : times(schemaCount, (number) => number);

const PARTS = [VALUE_TYPES, KEY_TYPES, LAYOUTS, FEATURES, CHANGES, CALL_KINDS, ROUND_KINDS]
  .flat()
  .map(({ name }) => name);
const NAMES = [...PARTS, ...TRAITS, ...LOCALES.map(({ name }) => name)];
const unknown = [...only, ...without].filter((name) => !NAMES.includes(name));
if (unknown.length > 0)
  throw new Error(`The judge knows no ${unknown.join(', ')}, only ${NAMES.join(', ')}.`);
if (!(numbers[0]! >= 0)) throw new Error('JUDGE_SCHEMA must be a number from 0.');

function openWith(databaseKind: DatabaseKind, schemas: Schema[], locale: Locale) {
  const entities = schemas.flatMap(({ main, side, deferred }) => [main.entity, side.entity, deferred.entity]);
  return databaseKind.open(schemas.map(({ sql }) => sql).join('\n'), entities, locale);
}

function judge(databaseKind: DatabaseKind) {
  const generatorOptions = { seed, selection, extensions: databaseKind.extensions };
  const locales = selection.from(databaseKind.locales);

  for (const [turn, some] of Map.groupBy(numbers, (number) =>
    Math.floor(number / databaseKind.schemasPerSession),
  )) {
    const locale = locales[turn % locales.length]!;
    test(
      `schemas ${some[0]} to ${some.at(-1)}, with ${locale.name}, answer as plain SQL does`,
      async () => {
        const schemas = some.map((number) => makeSchema(generatorOptions, number));
        await using session = await openWith(databaseKind, schemas, locale);
        const observedCalls: ObservedCall[] = [];
        const failures: string[] = [];
        for (const schema of schemas) {
          const verdict = await tryRounds(session, generatorOptions, schema);
          observedCalls.push(...verdict.observedCalls);
          if (!verdict.failure) continue;
          const heading = `PROPERTY_SEED=${seed} JUDGE_SCHEMA=${schema.number} (${schema.parts.join(', ')})`;
          failures.push(failures.length < FAILURES_IN_FULL ? `${heading}\n\n${verdict.failure}\n` : heading);
        }
        const busy = observedCalls.filter(wasBusy);
        if (busy.length > Math.max(1, MOST_BUSY * observedCalls.length))
          failures.push(
            `With PROPERTY_SEED=${seed}, ${busy.length} of ${observedCalls.length} were busy:\n${showCalls(busy)}`,
          );
        if (failures.length > 0) throw new Error(failures.join('\n'));
      },
      SESSION_TIMEOUT_MS,
    );
  }
}

const usual = { seed: String(USUAL_SEED), selection: new Selection(), extensions: POSTGRES.extensions };

test('the usual run has every type, key, layout, feature and call', () => {
  const used = times(SCHEMAS_FOR_EVERYTHING, (number) => makeSchema(usual, number)).flatMap((schema) => [
    ...schema.parts,
    ...makeRounds(usual, schema, []).flatMap(({ parts }) => parts),
  ]);
  expect([...PARTS, 'version', 'late'].filter((name) => !used.includes(name))).toEqual([]);
});

describe('embedded', () => judge(EMBEDDED));

describeOnPostgres('PostgreSQL', () => {
  judge(POSTGRES);

  test.each([
    ['changes an answer', 'before', 'new.n = new.n + 1', /would be/],
    ['changes only what is stored', 'after', `insert into @audit values ('extra')`, /plain SQL stores/],
  ])('the judge finds a trigger that its copy lacks, and that %s', async (_, time, body, reason) => {
    const narrow = new Selection({ only: ['int', 'int-key', 'updates-round', 'add'], without: ['version'] });
    const generatorOptions = { ...usual, selection: narrow };
    const schema = makeSchema(generatorOptions, 0);
    await using session = await openWith(POSTGRES, [schema], LOCALES[0]!);
    await session.asOwner(`
      create function meddle() returns trigger language plpgsql as $$ begin
        ${body.replace('@', schema.main.name.replace(/main$/, ''))}; return new;
      end $$;
      create trigger meddle ${time} update on ${schema.main.name} for each row execute function meddle()`);
    expect((await tryRounds(session, generatorOptions, schema)).failure).toMatch(reason);
  });
});
