import type { GraphQLError } from 'graphql';
import { graphql } from '../../../core/values/load-graphql.ts';
import { stringifyJson } from '../../../core/values/exact-json.ts';
import type { ParameterStyle } from '../model/styles.ts';

const DELIMITERS: Partial<Record<ParameterStyle['style'], string>> = {
  spaceDelimited: ' ',
  pipeDelimited: '|',
  tabDelimited: '\t',
};

/** Serializes a parameter or a multipart field that holds JSON. */
export function jsonText(value: unknown): string | undefined {
  return value == null ? undefined : stringifyJson(value);
}

export function bytes(base64: string | undefined): Uint8Array<ArrayBuffer> {
  // Node skips what isn't Base64, which would upload a damaged file.
  if (/^[\w+/\r\n-]*={0,2}\s*$/.test(base64 ?? '')) return Buffer.from(base64 ?? '', 'base64');
  throw badInput('A file must be given in Base64.');
}

/** The body and headers of a multipart form, in which the fields named in `files` are given in Base64. */
export async function multipart<Headers extends object = {}>(
  fields: unknown,
  files: readonly string[],
  headers?: Headers,
  styles: Readonly<Record<string, ParameterStyle>> = {},
): Promise<{ body: Uint8Array; headers: Headers & { 'content-type': string } }> {
  const form = new FormData();
  for (const [name, given] of Object.entries(fields ?? {})) {
    if (given == null) continue;
    if (Object.hasOwn(styles, name) && !files.includes(name)) {
      for (const [key, text] of styledParts(name, given, styles[name]!)) form.append(key, text);
      continue;
    }
    for (const value of [given].flat().filter((item) => item != null)) {
      form.append(name, files.includes(name) ? new File([bytes(value)], name) : partText(value));
    }
  }
  const encoded = new Response(form);
  const body = new Uint8Array(await encoded.arrayBuffer());
  return { body, headers: { ...headers!, 'content-type': encoded.headers.get('content-type')! } };
}

function styledParts(name: string, value: object, { style, explode }: ParameterStyle): [string, string][] {
  if (style === 'json') return [[name, jsonText(value)!]];
  if (typeof value !== 'object') return [[name, partText(value)]];
  const isList = Array.isArray(value);
  const members = Object.entries(value).filter(([, member]) => member != null);
  if (style === 'deepObject') return members.map(([key, member]) => [`${name}[${key}]`, partText(member)]);
  if (explode) return members.map(([key, member]) => [isList ? name : key, partText(member)]);

  const delimiter = DELIMITERS[style] ?? ',';
  const texts = members.flatMap((member) => member.slice(isList ? 1 : 0)).map(partText);
  if (!texts.some((text) => text.includes(delimiter))) return [[name, texts.join(delimiter)]];
  throw badInput(`${name} holds '${delimiter}', which the service reads as a separator.`);
}

function partText(value: unknown): string {
  return typeof value === 'string' ? value : jsonText(value)!;
}

function badInput(message: string): GraphQLError {
  return new (graphql().GraphQLError)(message, { extensions: { code: 'BAD_USER_INPUT' } });
}
