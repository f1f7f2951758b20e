import type { Credential } from '../model/credentials.ts';
import { argumentsOf, type ImportedOperation } from '../model/operation.ts';
import type { Service } from '../model/service.ts';
import { type ObjectShape, reachableShapes } from '../model/shape.ts';
import type { ParameterStyle } from '../model/styles.ts';
import { block, comment, file, LINE_WIDTH, literal, property, quote } from '../../source/source-text.ts';
import { declaration, typeOf } from './typescript-types.ts';

export function printDatasource(
  service: Service,
  queries: ReadonlyMap<ImportedOperation, ObjectShape>,
): string {
  const { name, variable, title, server, urlVariable, credentials, operations } = service;
  const imports = new Set(['fromEnv', 'upstream']);
  const use = (imported: string): string => {
    imports.add(imported);
    return imported;
  };
  const options = [
    ...credentialOptions(credentials, use),
    `operations: ${block(operations.map((operation) => printOperation(operation, queries.get(operation), use)))}`,
  ];
  const about = [
    `Imported from ${title}.`,
    `${urlVariable} is its base URL${server ? `, which the document gives as ${server}` : ''}`,
    'A credential whose variable is unset is not sent.',
  ];
  const shapes = operations.flatMap((operation) => [
    ...(queries.has(operation) ? [queries.get(operation)!] : []),
    ...argumentsOf(operation).map(({ shape }) => shape),
    operation.response.shape,
  ]);
  return file([
    `import ${literal([...imports].sort(), LINE_WIDTH)} from 'breakwater';`,
    comment(about.join('\n'), `export const ${variable} = upstream(${quote(name)}, ${block(options)});`),
    ...reachableShapes(shapes).map(declaration),
  ]);
}

/** Renames a path parameter that would collide with one of the fixed keys of a datasource's input. */
export function pathKey(argumentName: string): string {
  return /^(query|body|headers|cookies)$/.test(argumentName) ? `${argumentName}InPath` : argumentName;
}

type Use = (imported: string) => string;

function credentialOptions(credentials: readonly Credential[], use: Use): string[] {
  const secrets = ({ variables }: Credential): string[] =>
    variables.map((name) => `fromEnv(${quote(name)}, '')`);
  const auth = (credential: Credential): string => {
    const given = secrets(credential);
    const named = ['tokenUrl', 'clientId', 'clientSecret'].map((name, index) => `${name}: ${given[index]}`);
    return `${use(credential.kind)}(${credential.kind === 'oauth2' ? block(named) : given.join(', ')})`;
  };
  const inPlace = (kind: 'header' | 'query', option: string): string[] => {
    const members = credentials.flatMap((each) =>
      each.kind === kind ? property(each.name, secrets(each)[0]!) : [],
    );
    return members.length > 0 ? [`${option}: ${literal(members)}`] : [];
  };
  return [
    ...credentials
      .filter((credential) => !('name' in credential))
      .map((credential) => `auth: ${auth(credential)}`),
    ...inPlace('header', 'headers'),
    ...inPlace('query', 'query'),
  ];
}

function printOperation(operation: ImportedOperation, query: ObjectShape | undefined, use: Use): string {
  const { name, safety, idempotencyHeader, body, response, nullWhenMissing, summary } = operation;
  const typed = (type: string): string => `${use('typed')}<${type}>()`;
  const isRaw = body && body.format !== 'json' && body.format !== 'form';
  const options = [
    safety === 'idempotentWrite' &&
      `idempotencyHeader: ${idempotencyHeader ? quote(idempotencyHeader) : false}`,
    query && `query: ${typed(query.name)}`,
    body &&
      !isRaw &&
      `body: ${typed(typeOf(body.shape) + (body.required || body.shape.kind === 'json' ? '' : ' | undefined'))}`,
    body && body.format !== 'json' && `encoding: ${quote(isRaw ? 'raw' : 'form')}`,
    body?.format === 'form' && "arrays: 'repeat'",
    stylesOption(operation),
    response.format === 'text' && "answer: 'text'",
    response.format === 'bytes' && "answer: 'base64'",
    response.format !== 'empty' &&
      response.shape.kind !== 'json' &&
      `returns: ${typed(typeOf(response.shape))}`,
    nullWhenMissing && 'nullOn: [404]',
  ].filter((option) => typeof option === 'string');

  const start = `${name}: ${use(safety)}(${quote(routeOf(operation))}`;
  const rest = options.length > 0 ? `, ${literal(options, LINE_WIDTH - start.length - 8)}` : '';
  return comment(summary?.split('\n')[0], `${start}${rest})`);
}

const PLACES = { path: 'path', query: 'query', header: 'headers', cookie: 'cookies' };

function stylesOption({ parameters, body }: ImportedOperation): string | undefined {
  const places = new Map<string, Map<string, ParameterStyle>>();
  for (const { location, name, wireName, style } of parameters) {
    if (!style) continue;
    const key = location === 'path' ? pathKey(name) : wireName;
    const named = style.style === 'matrix' && key !== wireName ? { ...style, name: wireName } : style;
    places.set(PLACES[location], (places.get(PLACES[location]) ?? new Map()).set(key, named));
  }
  if (body?.format === 'form' && body.styles.size > 0) places.set('body', new Map(body.styles));
  const members = [...places].map(([place, styles]) => `${place}: ${printStyles(styles)}`);
  return members.length > 0 ? `styles: ${literal(members)}` : undefined;
}

export function printStyles(styles: Iterable<readonly [string, ParameterStyle]>): string {
  const option = ([name, value]: [string, unknown]): string =>
    `${name}: ${typeof value === 'string' ? quote(value) : String(value)}`;
  return literal(
    [...styles].map(([name, style]) => property(name, literal(Object.entries(style).map(option)))),
  );
}

function routeOf({ method, path, parameters }: ImportedOperation): string {
  const inPath = parameters.filter(({ location }) => location === 'path');
  const keys = new Map(inPath.map(({ wireName, name }) => [`{${wireName}}`, `{${pathKey(name)}}`]));
  const sendable = (text: string): string => keys.get(text) ?? encodeURI(text.toWellFormed());
  return `${method} ${path.replaceAll(/\{[^{}]+\}|[^!-~]+|["<>\\^`{|}]/g, sendable)}`;
}
