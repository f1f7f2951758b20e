import { GraphQLError } from 'graphql';

type Headers = Readonly<Record<string, string | number | bigint | boolean | undefined>>;

declare const JSON: typeof globalThis.JSON & { rawJSON(text: string): unknown };

/** For a parameter or a part that holds JSON. */
export function jsonText(value: unknown): string | undefined {
  const exact = (_: string, member: unknown): unknown =>
    typeof member === 'bigint' ? JSON.rawJSON(String(member)) : member;
  return value == null ? undefined : JSON.stringify(value, exact);
}

export function bytes(base64: string | undefined): Uint8Array<ArrayBuffer> {
  // Node skips what isn't Base64, which would upload a damaged file.
  if (/^[\w+/\r\n-]*={0,2}\s*$/.test(base64 ?? '')) return Buffer.from(base64 ?? '', 'base64');
  throw new GraphQLError('A file must be given in Base64.', { extensions: { code: 'BAD_USER_INPUT' } });
}

/** The body and headers of a multipart form, in which the fields named in `files` are given in Base64. */
export async function multipart(
  fields: unknown,
  files: readonly string[],
  headers?: Headers,
): Promise<{ body: Uint8Array; headers: Headers }> {
  const form = new FormData();
  for (const [name, given] of Object.entries(fields ?? {})) {
    for (const value of [given].flat().filter((item) => item != null)) {
      if (files.includes(name)) form.append(name, new File([bytes(value)], name));
      else form.append(name, typeof value === 'string' ? value : jsonText(value)!);
    }
  }
  const encoded = new Response(form);
  const body = new Uint8Array(await encoded.arrayBuffer());
  return { body, headers: { ...headers, 'content-type': encoded.headers.get('content-type')! } };
}
