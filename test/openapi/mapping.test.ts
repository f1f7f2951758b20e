import { runInNewContext } from 'node:vm';
import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { assertValidSchema, buildSchema, type GraphQLObjectType } from 'graphql';
import { importOpenApi } from '../../src/importers/openapi/import-openapi.ts';
import { comment, quote } from '../../src/importers/source/source-text.ts';
import { propertyOptions } from '../support/property.ts';

const ref = (name: string) => ({ $ref: `#/components/schemas/${name}` });
const json = (schema: unknown) => ({ content: { 'application/json': { schema } } });
const text = { type: 'string' };

async function importPaths(paths: object, rest: object = {}, only?: string[]) {
  const imported = await importOpenApi(JSON.stringify({ openapi: '3.1.0', paths, ...rest }), {
    name: 'x',
    only,
  });
  const sdl = imported.files['schema/x.graphql']!;
  const schema = buildSchema(
    `directive @scope(name: String) on OBJECT\n${sdl}`.replace(
      /^(?![^]*type Query)/,
      'type Query { a: Int }',
    ),
  );
  assertValidSchema(schema);
  const fields = (type: string) => (schema.getType(type) as GraphQLObjectType).getFields();
  const typesIn = (type: string) =>
    Object.values(fields(type)).map((field) => `${field.name}: ${String(field.type)}`);
  return { ...imported, fields, typesIn, datasource: imported.files['datasources/x.ts']! };
}

/** As both the body and the answer of one operation. */
function importSchemas(schemas: object) {
  const body = json(ref(Object.keys(schemas)[0]!));
  return importPaths(
    { '/a': { post: { requestBody: body, responses: { 200: body } } } },
    { components: { schemas } },
  );
}

test.each([
  ['get', undefined, 'read'],
  ['head', undefined, 'read'],
  ['put', undefined, 'idempotentWrite'],
  ['delete', undefined, 'idempotentWrite'],
  ['post', 'Idempotency-Key', 'idempotentWrite'],
  ['patch', 'x-idempotency-token', 'idempotentWrite'],
  ['post', 'X-Idempotency-Expiry', 'write'],
  ['post', 'X-Request-Id', 'write'],
  ['patch', undefined, 'write'],
])('%s with the header %s is a %s', async (method, name, safety) => {
  const { mapped } = await importPaths({ '/a': { parameters: [{ name, in: 'header' }], [method]: {} } });
  expect(mapped[0]!.safety).toBe(safety);
});

describe('a schema', () => {
  test.each([
    [{ type: 'integer' }, 'XBigInt'],
    [{ type: 'integer', maximum: 100 }, 'Int'],
    [{ type: 'integer', format: 'int64', maximum: 100 }, 'XBigInt'],
    [{ type: ['integer', 'number', 'null'] }, 'Float'],
    [{ anyOf: [text, { type: 'null' }] }, 'String'],
    [{ oneOf: [text, ref('A')] }, 'XJSON'],
    [{ oneOf: [ref('A'), { type: 'object' }] }, 'XJSON'],
    [{ allOf: [ref('A'), { description: 'Another' }] }, 'XA'],
    [{ ...ref('A'), nullable: true }, 'XA'],
    [{ type: 'array' }, '[XJSON]'],
    [{ items: text }, 'XJSON'],
    [{ type: 'DateTime' }, 'XJSON'],
    [ref('Loop'), 'XJSON'],
    [true, 'XJSON'],
  ])('%j is %s', async (value, type) => {
    const { typesIn } = await importSchemas({ A: { properties: { value } }, Loop: ref('Loop') });
    expect(typesIn('XA')).toEqual([`value: ${type}`]);
  });

  test('requires of an input only what can be given', async () => {
    const properties = {
      name: text,
      id: { readOnly: true },
      note: { ...text, nullable: true },
      parent: ref('A'),
      pin: { ...text, writeOnly: true },
    };
    const { typesIn } = await importSchemas({ A: { properties, required: Object.keys(properties) } });
    expect(typesIn('XAInput')).toEqual(['name: String!', 'note: String', 'parent: XAInput', 'pin: String!']);
    expect(typesIn('XA')).toEqual(['name: String', 'id: XJSON', 'note: String', 'parent: XA']);
  });

  test("with a discriminator has its subtypes' fields, and a subtype not its siblings'", async () => {
    const { typesIn } = await importSchemas({
      Pet: { discriminator: { propertyName: 'kind' }, properties: { kind: text, friend: ref('Dog') } },
      Dog: { allOf: [ref('Pet'), { properties: { bark: text } }] },
      Cat: { allOf: [ref('Pet'), { properties: { purr: text } }] },
    });
    expect(typesIn('XPet')).toEqual(['kind: String', 'friend: XDog', 'bark: String', 'purr: String']);
    expect(typesIn('XDog')).toEqual(['kind: String', 'friend: XDog', 'bark: String']);
  });

  test('gives each property a name, and keeps those that GraphQL allows', async () => {
    const names = ['user-id', 'userId', 'user_id', '+1', '-1', '2fa', '__v', '名前', 'größe'];
    const { fields } = await importSchemas({
      A: { properties: Object.fromEntries(names.map((name) => [name, text])) },
    });
    expect(Object.keys(fields('XA')).join(' ')).toBe('userId2 userId user_id plus1 minus1 _2fa v field groE');
  });

  test('composed too deeply is refused', async () => {
    const chain = [...Array(100).keys()].map((n) => [`S${n}`, { allOf: [ref(`S${n + 1}`)] }]);
    await expect(importSchemas(Object.fromEntries(chain))).rejects.toThrow('100 levels deep');
  });

  test('that is in another file or missing is free-form, and reported', async () => {
    const { typesIn, warnings } = await importSchemas({
      A: { properties: { a: { $ref: 'other.yaml#/B' }, b: ref('B') } },
    });
    expect(typesIn('XA')).toEqual(['a: XJSON', 'b: XJSON']);
    expect(warnings).toEqual([
      expect.stringContaining('outside the document'),
      expect.stringContaining('leads to nothing'),
    ]);
  });
});

test('lists what it cannot map, with the reason', async () => {
  const { mapped, skipped } = await importPaths(
    {
      '/a': { get: {}, trace: {}, post: { parameters: [{ name: 'id', in: 'querystring', required: true }] } },
      '/b': {
        get: { requestBody: { required: true, ...json(text) } },
        put: { parameters: [{ $ref: '#/nothing' }] },
      },
      '/c': { get: { servers: [{ url: 'https://other.invalid' }] } },
      '/d': { $ref: 'paths.yaml' },
    },
    { servers: [{ url: 'https://main.invalid' }] },
  );
  expect(mapped).toHaveLength(1);
  expect(Object.fromEntries(skipped.map(({ operation, reason }) => [operation, reason]))).toEqual({
    'TRACE /a': expect.stringContaining('no TRACE'),
    'POST /a': expect.stringContaining('querystring'),
    'GET /b': expect.stringContaining('needs a body'),
    'PUT /b': expect.stringContaining('#/nothing'),
    'GET /c': expect.stringContaining('other.invalid'),
    '/d': expect.stringContaining('outside the document'),
  });
});

test.each([
  ['pets/:id', 'GET /pets/{id}'],
  ['/pets/{pet.id}#byId', 'GET /pets/{petId}'],
  ['/pets?kind=dog&name={name}', 'GET /pets?kind=dog'],
  ['/größe tabelle', 'GET /gr%C3%B6%C3%9Fe%20tabelle'],
])('the path %s is %s', async (path, route) => {
  const { datasource } = await importPaths({ [path]: { get: { parameters: [{ name: 'id', in: 'path' }] } } });
  expect(datasource).toContain(`read('${route}'`);
});

test('refuses an unknown tag, and lists the known ones', async () => {
  await expect(importPaths({ '/a': { get: { tags: ['pets'] } } }, {}, ['pest'])).rejects.toThrow(
    "pest. The document's tags: pets.",
  );
});

test.each([
  ['a: [', 'neither JSON nor YAML'],
  ['', 'has no `openapi` or `swagger` field'],
  ['swagger: 1.2', 'is version 1.2'],
  ['openapi: 3.0', 'has no `paths`'],
  ['swagger: 2.0\npaths: {}', 'no operation'],
])('refuses the document %j', async (document, message) => {
  await expect(importOpenApi(document, { name: 'x' })).rejects.toThrow(message);
});

test.each(['../x', '1x', 'database'])('refuses the name %s', async (name) => {
  await expect(importOpenApi('', { name })).rejects.toThrow(name);
});

test("a document's text stays text", async () => {
  const pieces = fc.constantFrom(
    '"',
    '"""',
    "'",
    '\\',
    '*/',
    '/',
    '*',
    '\n',
    '\r',
    '\u2028',
    '\0',
    '\ud800',
    '${',
    '`',
    '#',
    'a',
    ' ',
  );
  const property = fc.asyncProperty(fc.string({ unit: pieces, maxLength: 12 }), async (words) => {
    expect(runInNewContext(comment(words, quote(words)))).toBe(words);
    const operation = {
      summary: words,
      parameters: [{ name: `a${words}`, in: 'query', description: words }],
    };
    const { fields } = await importPaths({ '/a': { get: operation } }, { info: { title: words } });
    expect(Object.values(fields('Query')).map(({ args }) => args.length)).toEqual([1]);
  });
  await fc.assert(property, propertyOptions({ seed: 1, numRuns: 200 }));
});
