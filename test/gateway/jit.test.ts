import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import {
  type ExecutionResult,
  getOperationAST,
  GraphQLError,
  parse,
  responsePathAsArray,
  validate,
} from 'graphql';
import { type Clock, systemClock } from '../../src/core/clock.ts';
import { copyData } from '../../src/core/values/plain-data.ts';
import { createRuntime } from '../../src/core/runtime.ts';
import { planOperation } from '../../src/gateway/execution/operation-plan.ts';
import { OperationRunner } from '../../src/gateway/execution/operation-runner.ts';
import { resolveLimits } from '../../src/gateway/limits/limits.ts';
import { propertyOptions } from '../support/property.ts';
import { operations, resolvers, sdl } from './support/generated-operations.ts';
import { schemaOf, serve } from './support/serve.ts';

const schema = schemaOf(sdl, resolvers);
const stillClock: Clock = { ...systemClock, now: () => 0 };

function planOf(source: string) {
  const document = parse(source);
  expect(validate(schema, document).filter(({ message }) => !message.includes('never used'))).toEqual([]);
  return planOperation(schema, document, getOperationAST(document)!, resolveLimits());
}

/** Several errors may lead to one null. Which of those are listed is up to timing, in graphql-js too. */
function observable({ data, errors = [] }: ExecutionResult, log: string[]) {
  const nulled = new Set<string>();
  const exact = new Set<string>();
  for (const { path = [], message, locations, extensions } of errors) {
    let depth = 0;
    for (let value: any = data; value != null && depth < path.length;) value = value[path[depth++]!];
    nulled.add(path.slice(0, depth).join('.'));
    const kept = /^(failed|Variable|Argument)/.test(message) ? message : 'masked';
    if (depth === path.length) exact.add(JSON.stringify([path, kept, locations, extensions]));
  }
  return { data: JSON.stringify(data), nulled: [...nulled].sort(), exact: [...exact].sort(), log };
}

async function compare(source: string, variableSets: Record<string, unknown>[]) {
  const runner = new OperationRunner(schema, stillClock);
  const plan = planOf(source);
  const observe = async (how: 'run' | 'interpret', variables: Record<string, unknown>) => {
    const context = { caller: null, log: [] };
    return observable(await runner[how](plan, copyData(variables), context), context.log);
  };
  for (let i = 0; i < 3; i++) await observe('run', { n: 1 });
  for (const variables of variableSets)
    expect(await observe('run', variables)).toEqual(await observe('interpret', variables));
  return runner.compiledCount;
}

test('graphql-jit and graphql-js agree on generated operations', async () => {
  let compiled = 0;
  const agree = fc.asyncProperty(operations, async ({ source, variableSets }) => {
    if ((await compare(source, variableSets)) > 0) compiled += 1;
  });
  const options = propertyOptions({ seed: 20_260_101, numRuns: 250 });
  await fc.assert(agree, options);
  expect(compiled).toBeGreaterThan(options.numRuns / 2);
});

test.each([
  ['methods, promises and getters that throw', '{ node(seed: 1) { method promised getter } }', {}, 2],
  ['a method and a getter that are read ahead', '{ node(seed: 1) { id method getter } }', {}, 1],
  ['a rejected item after a slow one', '{ node(seed: 1) { uneven } }', {}, 1],
  ['a scalar that serializes to null', '{ node(seed: 1) { blank } }', {}, 1],
  [
    'keys in order when the first is skipped',
    'query ($a: Boolean = true) { node(seed: 1) { id @skip(if: $a) method id } }',
    {},
    1,
  ],
  [
    'a condition that is null',
    'query ($a: Boolean = true) { node(seed: 1) { id @skip(if: $a) } }',
    { a: null },
    1,
  ],
  [
    'two members of a @oneOf',
    'query ($by: By) { node(seed: 1) { echo(by: $by) } }',
    { by: { a: 1, b: 2 } },
    1,
  ],
  [
    "a variable inside a scalar's literal",
    'query ($n: Int) { node(seed: 1) { keep(meta: { a: $n }) } }',
    { n: 5 },
    1,
  ],
  ['an error that a scalar throws', '{ node(seed: 1) { secret } }', {}, 1],
  ['what a resolver is told', 'query ($n: Int = 2) { node(seed: 1) { told @include(if: true) } }', {}, 1],
  ['an alias named __proto__', '{ __proto__: node(seed: 1) { id } }', {}, 0],
  ['introspection', '{ __schema { types { name } } }', {}, 0],
  ['a type that is resolved later', '{ node(seed: 1) { either { __typename } } }', {}, 0],
])('and on %s', async (_, source, variables, compiled) => {
  expect(await compare(source, [variables])).toBe(compiled);
});

test('a property that is read ahead keeps its guard, its info and its source', async () => {
  class Row {
    id = 1;
    #hidden = 'own';
    get hidden() {
      return this.#hidden;
    }
    where(_: unknown, __: unknown, { path, fieldName }: any) {
      return `${responsePathAsArray(path).join('.')} ${fieldName} ${this.id}`;
    }
    late = Promise.reject(new GraphQLError('failed late', { extensions: { code: 'LATE' } }));
    constructor() {
      this.late.catch(() => {});
    }
  }
  await using gateway = await serve({
    sdl: `type Query { rows: [[Row]] @public }
      type Row { id: Int, hidden: String @scope(name: "all"), where: String, isOwn: Boolean, late: Int }`,
    resolvers: {
      Query: { rows: () => [[null, new Row()], [Promise.resolve(new Row())]] },
      Row: { isOwn: (row: unknown) => row instanceof Row },
    },
    runtime: createRuntime({ clock: stillClock }),
  });
  for (const query of ['{ rows { id hidden where isOwn } }', '{ rows { late id } }'])
    for (const headers of [await gateway.as('member', 'all'), await gateway.as('member'), {}]) {
      const own = `# ${Math.random()}\n${query}`;
      const answers = [];
      for (let run = 0; run < 5; run++) answers.push((await gateway.ask(own, {}, headers)).text);
      expect(new Set(answers).size).toBe(1);
    }
  expect(gateway.status().compiledOperations).toBe(9);
});

test('a flood of distinct operations leaves the compiler at rest', async () => {
  let now = 0;
  const runner = new OperationRunner(schema, { ...systemClock, now: () => now++ });
  for (let i = 0; i < 200; i++) {
    const plan = planOf(`{ a${i}: __typename }`);
    for (let run = 0; run < 3; run++) await runner.run(plan, {}, {});
  }
  expect(runner.compiledCount).toBeLessThanOrEqual(11);
});

test.each([
  ['no field', false, 1],
  ['single fields', true, 0],
])('a plugin that hooks %s hears all it asked for', async (_, hooksFields, compiledOperations) => {
  const heard: string[] = [];
  const willResolveField = ({ info }: any) => void heard.push(info.fieldName);
  const plugin = {
    requestDidStart: async ({ request }: any) => ({
      executionDidStart: async () => (
        heard.push(request.http.headers.get('x-team')),
        hooksFields ? { willResolveField } : {}
      ),
      didEncounterErrors: async ({ errors }: any) => void heard.push(errors[0].originalError.message),
      willSendResponse: async ({ response }: any) => void response.http.headers.set('x-seen', 'yes'),
    }),
  };
  await using gateway = await serve({ sdl, resolvers, options: { plugins: [plugin] } });
  for (let i = 0; i < 4; i++) {
    const { headers } = await gateway.ask('{ node(seed: 1) { getter } }', {}, { 'x-team': 'blue' });
    expect(heard.splice(0)).toEqual(['blue', ...(hooksFields ? ['node', 'getter'] : []), 'failed getter']);
    expect(headers.get('x-seen')).toBe('yes');
  }
  expect(gateway.status().compiledOperations).toBe(compiledOperations);
});
