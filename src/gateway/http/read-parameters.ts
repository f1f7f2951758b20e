import type { IncomingMessage } from 'node:http';
import { parseJson } from '../../core/values/exact-json.ts';
import { badRequest, Refusal } from '../refusal.ts';
import type { BodyReader } from './body-reader.ts';

export interface GraphQLParameters {
  readonly query: string | undefined;
  readonly operationName: string | undefined;
  readonly variables: Record<string, unknown> | undefined;
  readonly extensions: Record<string, unknown> | undefined;
  /** A persisted operation's id, wherever the client put it. */
  readonly documentId: string | undefined;
}

const JSON_TYPE = /^application\/json\s*(;|$)/i;
const COMPRESSED = /gzip|deflate|br|zstd|compress/i;
/** A browser sends one of these to another site only after that site has agreed to it. */
const PREFLIGHTED_HEADERS = ['apollo-require-preflight', 'x-apollo-operation-name', 'authorization'];
const utf8 = new TextDecoder('utf-8', { fatal: true });

/**
 * Reads a request as GraphQL over HTTP defines it. To prevent CSRF, it refuses whatever a form or an image on another
 * site could send.
 */
export function readParameters(
  request: IncomingMessage,
  search: string,
  bodies: Pick<BodyReader, 'read'>,
  originChecked = false,
): GraphQLParameters | Promise<GraphQLParameters> {
  const { method, headers } = request;
  const isJson = JSON_TYPE.test(headers['content-type'] ?? '');
  if (method === 'POST') {
    if (!isJson) throw badRequest('A POST must have "Content-Type: application/json".', 415);
    if (COMPRESSED.test(headers['content-encoding'] ?? ''))
      throw badRequest('The body must not be compressed: send it with no "Content-Encoding".', 415);
    const body = bodies.read(request);
    return body instanceof Promise ? body.then(fromBody) : fromBody(body);
  }
  if (method !== 'GET') {
    throw new Refusal(405, 'BAD_REQUEST', 'The method must be GET or POST.', {
      headers: { allow: 'GET, POST' },
    });
  }
  if (originChecked || isJson || PREFLIGHTED_HEADERS.some((name) => headers[name])) return fromSearch(search);
  throw badRequest(
    'This was blocked as a possible cross-site request forgery (CSRF). ' +
      'A GET must have "Apollo-Require-Preflight: true" or "Content-Type: application/json".',
  );
}

function fromBody(body: Buffer): GraphQLParameters {
  const given = readJson(body, 'The body');
  if (isRecord(given)) return checkedParameters(given);
  throw badRequest('The body must be one JSON object; batches are not accepted.');
}

function fromSearch(search: string): GraphQLParameters {
  const given: Record<string, unknown> = Object.fromEntries(new URLSearchParams(search));
  for (const name of ['variables', 'extensions']) {
    given[name] = given[name] ? readJson(given[name] as string, `"${name}"`) : undefined;
  }
  return checkedParameters(given);
}

function readJson(source: Buffer | string, what: string): unknown {
  try {
    return parseJson(typeof source === 'string' ? source : utf8.decode(source));
  } catch {
    throw badRequest(`${what} must be valid JSON, in UTF-8.`);
  }
}

export function checkedParameters(given: Record<string, unknown>): GraphQLParameters {
  const extensions = record(given.extensions, 'extensions');
  const hash = text(record(extensions?.persistedQuery, 'persistedQuery')?.sha256Hash, 'sha256Hash');
  return {
    query: text(given.query, 'query'),
    operationName: text(given.operationName, 'operationName') || undefined,
    variables: record(given.variables, 'variables'),
    extensions,
    documentId: hash ?? text(given.documentId ?? given.doc_id, 'documentId'),
  };
}

function text(value: unknown, name: string): string | undefined {
  if (value == null || typeof value === 'string') return value ?? undefined;
  throw badRequest(`"${name}" must be a string.`);
}

function record(value: unknown, name: string): Record<string, unknown> | undefined {
  if (value == null || isRecord(value)) return value ?? undefined;
  throw badRequest(`"${name}" must be an object.`);
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
