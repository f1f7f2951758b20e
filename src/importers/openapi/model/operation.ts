import { asNode, asText, isTrue } from '../document/json-node.ts';
import { ImportError } from '../import-error.ts';
import { camelCase, fieldNames, type Names, pascalCase } from '../../source/names.ts';
import type { DocumentEndpoint } from './endpoints.ts';
import { type OperationParameter, readParameters, type ImportContext } from './parameters.ts';
import { type ResponseBody, readResponse, readBody, type RequestBody } from './payloads.ts';
import type { ShapeField } from './shape.ts';

export type Safety = 'read' | 'idempotentWrite' | 'write';

export interface ImportedOperation {
  /** The operation's name in the datasource. */
  readonly name: string;
  readonly method: string;
  /** The path, with its parameters named as in the document. */
  readonly path: string;
  readonly safety: Safety;
  readonly idempotencyHeader: string | undefined;
  readonly parameters: readonly (OperationParameter & ShapeField)[];
  readonly body: (RequestBody & ShapeField) | undefined;
  readonly response: ResponseBody;
  /** True for a look-up for which the document declares a 404. */
  readonly nullWhenMissing: boolean;
  readonly summary: string | undefined;
  readonly description: string | undefined;
  readonly deprecated: boolean;
  readonly warnings: readonly string[];
}

/** Throws an ImportError with the reason when the endpoint can't be mapped. */
export function readOperation(
  endpoint: DocumentEndpoint,
  names: Names,
  context: ImportContext,
): ImportedOperation {
  const { method, definition } = endpoint;
  const { document, shapes } = context;
  if (method === 'TRACE' || method === 'QUERY')
    throw new ImportError(`the gateway sends no ${method} requests`);
  const name = names.claim(camelCase(endpoint.id ?? '') || nameFromRoute(endpoint));
  const typeName = pascalCase(name).replace(/^(?=\d)/, '_');
  const { path, parameters, idempotencyHeader, warnings } = readParameters(endpoint, typeName, context);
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
    response: readResponse(responses, `${typeName}Result`, shapes, document),
    nullWhenMissing: safety === 'read' && path.includes('{') && '404' in asNode(definition.responses),
    summary: asText(definition.summary),
    description: asText(definition.description),
    deprecated: isTrue(definition.deprecated),
    warnings,
  };
}

export function argumentsOf({ parameters, body }: ImportedOperation): ShapeField[] {
  return body ? [...parameters, body] : [...parameters];
}

function safetyOf(method: string, idempotencyHeader: string | undefined): Safety {
  if (method === 'GET' || method === 'HEAD' || method === 'OPTIONS') return 'read';
  return method === 'PUT' || method === 'DELETE' || idempotencyHeader ? 'idempotentWrite' : 'write';
}

/** GET /pets/{id}/toys becomes getPetsByIdToys. */
function nameFromRoute({ method, path }: DocumentEndpoint): string {
  return method.toLowerCase() + pascalCase(path.replaceAll('{', ' by '));
}
