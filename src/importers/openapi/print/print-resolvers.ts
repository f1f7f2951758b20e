import { argumentsOf, type ImportedOperation } from '../model/operation.ts';
import type { OperationParameter } from '../model/parameters.ts';
import type { Service } from '../model/service.ts';
import { type ShapeField, innermost, type ObjectShape } from '../model/shape.ts';
import { Names, RESERVED_WORDS } from '../../source/names.ts';
import { Conversions } from './conversions.ts';
import type { GraphqlTypes } from './graphql-types.ts';
import { pathKey, printStyles } from './print-datasource.ts';
import { block, file, indent, LINE_WIDTH, literal, property, quote } from '../../source/source-text.ts';
import { member, typeOf } from './typescript-types.ts';

const NAMESPACE = 'Api.';
const TAKEN_LOCALS = [...RESERVED_WORDS, '_', 'Api', 'openapi', 'query', 'unwrap'];

export function printResolvers(
  service: Service,
  queries: ReadonlyMap<ImportedOperation, ObjectShape>,
  types: GraphqlTypes,
): string {
  const conversions = new Conversions(types);
  const groups = Map.groupBy(service.operations, ({ safety }) => (safety === 'read' ? 'Query' : 'Mutation'));
  const roots = [...groups]
    .sort(([a], [b]) => b.localeCompare(a))
    .map(([root, operations]) => {
      const fields = operations.map((operation) =>
        resolver(
          types.rootFields.get(operation.name)!,
          operation,
          queries.get(operation),
          service.variable,
          conversions,
        ),
      );
      return `${root}: ${block([fields.join(',\n\n')])}`;
    });
  const scalars = [...types.scalars].map(
    ([kind, name]) => `${name}: openapi.${kind === 'JSON' ? 'json' : 'bigInt'}Scalar(${quote(name)})`,
  );
  const map = block([...roots, ...conversions.outputResolvers(), ...scalars]);
  const datasource = quote(`../datasources/${service.name}.ts`);
  const imports = [
    `import { openapi${groups.has('Mutation') ? ', unwrap' : ''} } from 'breakwater';`,
    ...(map.includes(NAMESPACE) ? [`import type * as Api from ${datasource};`] : []),
    `import { ${service.variable} } from ${datasource};`,
  ];
  return file([
    imports.join('\n'),
    `export const resolvers: openapi.Resolvers = ${map};`,
    ...conversions.inputFunctions(),
  ]);
}

function resolver(
  field: string,
  operation: ImportedOperation,
  query: ObjectShape | undefined,
  datasource: string,
  conversions: Conversions,
): string {
  const inQuery = operation.parameters.filter(({ location }) => location === 'query');
  const isPlain = ({ name, wireName, shape }: OperationParameter & ShapeField): boolean =>
    name === wireName && !conversions.functionFor(shape);
  // If no query parameter needs converting, the remaining arguments can be passed on as the query.
  const restQuery = inQuery.every(isPlain) ? query : undefined;
  const named = argumentsOf(operation).filter(
    (argument) => !restQuery || !(inQuery as ShapeField[]).includes(argument),
  );

  const locals = new Names([...TAKEN_LOCALS, datasource]);
  const localOf = new Map(named.map((argument) => [argument, locals.claim(argument.name)]));
  const valueOf = (argument: ShapeField): string => {
    const convert = conversions.functionFor(argument.shape);
    return convert ? `${convert}(${localOf.get(argument)})` : localOf.get(argument)!;
  };
  const pattern = [
    ...named.map((each) => property(each.name, localOf.get(each)!)),
    ...(restQuery ? ['...query'] : []),
  ];
  const members = named.map(({ name, shape, required }) => member(name, typeOf(shape, NAMESPACE), required));
  const type = [
    named.length > 0 && literal(members, 100, ';'),
    restQuery && NAMESPACE + restQuery.name,
  ].filter(Boolean);
  // No comma may follow a rest element.
  const destructured = literal(pattern, 100).replace('...query,', '...query');
  const argument = `${named.length > 0 ? destructured : 'query'}: ${type.join(' & ')}`;

  const call = `${datasource}.${operation.name}(${inputOf(operation, restQuery !== undefined, valueOf)})`;
  const body = resultOf(operation, call);
  const start = `${field}: ${/\bawait\b/.test(body) ? 'async ' : ''}`;
  const fits = (text: string): boolean => text.length <= LINE_WIDTH - 5 && !text.includes('\n');
  let head = `${start}(${pattern.length > 0 ? `_, ${argument}` : ''}) =>`;
  if (!fits(head) && pattern.length > 0) head = `${start}(\n${indent(`_,\n${argument},`)}\n) =>`;
  return body.startsWith('{') || fits(`${head} ${body}`) ? `${head} ${body}` : `${head}\n${indent(body)}`;
}

function resultOf({ safety, response, nullWhenMissing }: ImportedOperation, call: string): string {
  const value = safety === 'read' ? `await ${call}` : `unwrap(await ${call})`;
  if (response.format === 'empty' && nullWhenMissing) return `(${value}) !== null`;
  if (response.format === 'empty') return block([value, 'return true'], ';');
  if (response.format === 'undescribed') return `openapi.trueIfEmpty(${value})`;
  return safety === 'read' ? call : value;
}

function inputOf(
  { parameters, body, response }: ImportedOperation,
  hasRestQuery: boolean,
  valueOf: (argument: ShapeField) => string,
): string {
  const at = (location: OperationParameter['location']): (OperationParameter & ShapeField)[] =>
    parameters.filter((each) => each.location === location);
  const entry = (each: OperationParameter & ShapeField): string => property(each.wireName, valueOf(each));

  const members = at('path').map((each) => property(pathKey(each.name), valueOf(each)));
  const query = at('query');
  if (query.length > 0) members.push(hasRestQuery ? 'query' : `query: ${literal(query.map(entry))}`);
  if (at('cookie').length > 0) members.push(`cookies: ${literal(at('cookie').map(entry))}`);

  const headers = at('header').map(entry);
  if (response.accept) headers.push(`accept: ${quote(response.accept)}`);
  if (body?.contentType) headers.push(`'content-type': ${quote(body.contentType)}`);
  if (body?.format === 'multipart') {
    const fields = body.shape.kind === 'object' ? body.shape.fields : [];
    const files = fields
      .filter(({ shape }) => innermost(shape).kind === 'base64')
      .map(({ wireName }) => quote(wireName));
    // `multipart` writes an object as JSON by default, so that style needn't be listed.
    const styles = [...body.styles].filter(([, { style, explode }]) => style !== 'json' || !explode);
    const rest =
      styles.length > 0
        ? [literal(headers), printStyles(styles)]
        : headers.length > 0
          ? [literal(headers)]
          : [];
    const others = rest.map((argument) => `, ${argument}`).join('');
    members.push(`...(await openapi.multipart(${valueOf(body)}, [${files.join(', ')}]${others}))`);
  } else {
    if (headers.length > 0) members.push(`headers: ${literal(headers)}`);
    if (body)
      members.push(`body: ${body.format === 'bytes' ? `openapi.bytes(${valueOf(body)})` : valueOf(body)}`);
  }
  return members.length > 0 ? literal(members) : '';
}
