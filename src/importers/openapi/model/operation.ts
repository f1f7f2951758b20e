import { asNode, asText, isTrue } from '../document/json-node.ts';
import { ImportError } from '../import-error.ts';
import { camelCase, fieldNames, type Names, pascalCase } from '../../source/names.ts';
import type { Endpoint } from './endpoints.ts';
import { type Parameter, readParameters, type Surroundings } from './parameters.ts';
import { type Answer, readAnswer, readBody, type RequestBody } from './payloads.ts';
import type { Field } from './shape.ts';

export type Safety = 'read' | 'idempotentWrite' | 'write';

export interface Operation {
  /** In the datasource. */
  readonly name: string;
  readonly method: string;
  /** With its parameters as the document names them. */
  readonly path: string;
  readonly safety: Safety;
  readonly idempotencyHeader: string | undefined;
  readonly parameters: readonly (Parameter & Field)[];
  readonly body: (RequestBody & Field) | undefined;
  readonly answer: Answer;
  /** A look-up for which the document declares a 404. */
  readonly nullWhenMissing: boolean;
  readonly summary: string | undefined;
  readonly description: string | undefined;
  readonly deprecated: boolean;
  readonly warnings: readonly string[];
}

/** Throws an ImportError with the reason when the endpoint can't be mapped. */
export function readOperation(endpoint: Endpoint, names: Names, around: Surroundings): Operation {
  const { method, definition } = endpoint;
  const { document, shapes } = around;
  if (method === 'TRACE' || method === 'QUERY')
    throw new ImportError(`the gateway sends no ${method} requests`);
  const name = names.claim(camelCase(endpoint.id ?? '') || nameFromRoute(endpoint));
  const typeName = pascalCase(name).replace(/^(?=\d)/, '_');
  const { path, parameters, idempotencyHeader, warnings } = readParameters(endpoint, typeName, around);
  const safety = safetyOf(method, idempotencyHeader);

  let body = readBody(
    document.follow(definition.requestBody),
    `${typeName}Body`,
    shapes,
    (problem) => void warnings.push(problem),
  );
  if (body && (method === 'GET' || method === 'HEAD')) {
    if (body.required) throw new ImportError(`it needs a body, which a ${method} request cannot carry`);
    warnings.push(`a ${method} request cannot carry its optional body, which is left out`);
    body = undefined;
  }
  const responses = method === 'HEAD' ? { 204: {} } : asNode(definition.responses);
  const argumentNames = fieldNames([...parameters.map(({ wireName }) => wireName), 'input']);
  return {
    name,
    method,
    path,
    safety,
    idempotencyHeader,
    parameters: parameters.map((parameter, index) => ({ ...parameter, name: argumentNames[index]! })),
    body: body && { ...body, name: argumentNames.at(-1)!, wireName: 'body' },
    answer: readAnswer(responses, `${typeName}Result`, shapes, document),
    nullWhenMissing: safety === 'read' && path.includes('{') && '404' in asNode(definition.responses),
    summary: asText(definition.summary),
    description: asText(definition.description),
    deprecated: isTrue(definition.deprecated),
    warnings,
  };
}

export function argumentsOf({ parameters, body }: Operation): Field[] {
  return body ? [...parameters, body] : [...parameters];
}

function safetyOf(method: string, idempotencyHeader: string | undefined): Safety {
  if (method === 'GET' || method === 'HEAD' || method === 'OPTIONS') return 'read';
  return method === 'PUT' || method === 'DELETE' || idempotencyHeader ? 'idempotentWrite' : 'write';
}

/** GET /pets/{id}/toys becomes getPetsByIdToys. */
function nameFromRoute({ method, path }: Endpoint): string {
  return method.toLowerCase() + pascalCase(path.replaceAll('{', ' by '));
}
