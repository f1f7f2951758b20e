import type { ApiDocument } from '../document/api-document.ts';
import { asNode, asText, isTrue, type JsonNode } from '../document/json-node.ts';
import { ImportError } from '../import-error.ts';
import { pascalCase } from '../../source/names.ts';
import { type Credential, HEADER_NAME } from './credentials.ts';
import type { DocumentEndpoint } from './endpoints.ts';
import type { ShapeBuilder } from './shape-builder.ts';
import type { ShapeField } from './shape.ts';
import { type ParameterLocation, parameterStyle, type ParameterStyle } from './styles.ts';

const IDEMPOTENCY_HEADER = /idempoten(cy|ce|t)[-_]?(key|token|id)?$|^paypal-request-id$/i;

/** Only the gateway may set these headers, so they don't become arguments. */
const OWN_HEADER =
  /^(accept(-encoding)?|authorization|connection|content-(length|type)|cookie|expect|host|keep-alive|te|transfer-encoding|upgrade)$/i;

export interface OperationParameter extends Omit<ShapeField, 'name'> {
  readonly location: ParameterLocation;
  readonly style: ParameterStyle | undefined;
}

export interface OperationParameters {
  /** The path starts with a slash, and has only path parameters in braces. */
  readonly path: string;
  readonly parameters: OperationParameter[];
  readonly idempotencyHeader: string | undefined;
  readonly warnings: string[];
}

export interface ImportContext {
  readonly document: ApiDocument;
  readonly shapes: ShapeBuilder;
  readonly credentials: readonly Credential[];
}

export function readParameters(
  endpoint: DocumentEndpoint,
  typeName: string,
  context: ImportContext,
): OperationParameters {
  const { path, declared } = reconcileWithPath(endpoint, context.document);
  const parameters: OperationParameter[] = [];
  const warnings: string[] = [];
  let idempotencyHeader: string | undefined;
  for (const parameter of declared) {
    const { name, in: location } = parameter;
    const isHeader = location === 'header' && HEADER_NAME.test(name);
    if (isCredential(parameter, context) || (isHeader && OWN_HEADER.test(name))) continue;
    if (isHeader && IDEMPOTENCY_HEADER.test(name) && !/^(GET|HEAD|OPTIONS)$/.test(endpoint.method)) {
      idempotencyHeader = name;
    } else if (isHeader || location === 'path' || location === 'query' || location === 'cookie') {
      const warn = (problem: string): void => void warnings.push(`the parameter ${name} ${problem}`);
      parameters.push(describe(parameter, location as ParameterLocation, typeName, context.shapes, warn));
    } else {
      const problem = `the parameter ${name} (in: ${location}) cannot be sent`;
      if (isTrue(parameter.required)) throw new ImportError(problem);
      warnings.push(`${problem}, and is left out`);
    }
  }
  return { path, parameters, idempotencyHeader, warnings };
}

type Declared = JsonNode & { name: string; in: string };

/** Makes the parameters agree with the path. If they differ, the path wins, because the service routes by it. */
function reconcileWithPath(
  endpoint: DocumentEndpoint,
  document: ApiDocument,
): { path: string; declared: Declared[] } {
  const declared = new Map<string, Declared>();
  for (const parameter of endpoint.parameters.map((value) => document.follow(value))) {
    const name = asText(parameter.name);
    const location = asText(parameter.in)?.toLowerCase() ?? 'nowhere';
    const key = `${location} ${location === 'header' ? name?.toLowerCase() : name}`;
    if (name !== undefined) declared.set(key, { ...parameter, name, in: location });
  }

  // A fragment is dropped, because documents use it only to tell two operations on one path apart.
  const [, route = '', query = ''] = /^([^?#]*)\??([^#]*)/.exec(
    endpoint.path.replaceAll(/\{[?&][^}]*\}/g, ''),
  )!;
  const fixedQuery = query.split('&').filter((pair) => {
    const [name = '', value = ''] = pair.split('=');
    const variable = /^\{(.+)\}$/.exec(value)?.[1];
    const key = `query ${name}`;
    if (variable && !declared.has(key))
      declared.set(key, { ...declared.get(`path ${variable}`), name, in: 'query' });
    return pair !== '' && !declared.has(key);
  });
  const braced = route.replaceAll(/(?<=\/):(\w+)/g, (text, name) =>
    declared.has(`path ${name}`) ? `{${name}}` : text,
  );
  const inPath = [...new Set(braced.match(/(?<=\{)[^{}]+(?=\})/g))];
  return {
    path: braced.replace(/^\/?/, '/') + (fixedQuery.length > 0 ? `?${fixedQuery.join('&')}` : ''),
    declared: [
      ...inPath.map((name) => ({ ...declared.get(`path ${name}`), name, in: 'path', required: true })),
      ...[...declared.values()].filter((parameter) => parameter.in !== 'path'),
    ],
  };
}

function describe(
  parameter: Declared,
  location: ParameterLocation,
  typeName: string,
  shapes: ShapeBuilder,
  warn: (problem: string) => void,
): OperationParameter {
  const content = Object.values(asNode(parameter.content))[0];
  // Documents that were converted by hand keep the type on the parameter, as Swagger 2.0 had it.
  const schema = asNode(content).schema ?? parameter.schema ?? { type: 'string', ...parameter };
  const shape = shapes.build(schema, typeName + pascalCase(parameter.name));
  return {
    location,
    wireName: parameter.name,
    shape,
    style: parameterStyle(parameter, location, shape, warn),
    required: isTrue(parameter.required),
    description: asText(parameter.description),
    deprecated: isTrue(parameter.deprecated),
  };
}

function isCredential({ name, in: location }: Declared, { credentials, document }: ImportContext): boolean {
  if (location === 'cookie') {
    const schemes = Object.values(document.components('securitySchemes')).map(asNode);
    return schemes.some((scheme) => scheme.in === 'cookie' && scheme.name === name);
  }
  return credentials.some(
    (own) => 'name' in own && own.kind === location && own.name.toLowerCase() === name.toLowerCase(),
  );
}
