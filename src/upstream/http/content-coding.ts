import { promisify } from 'node:util';
import { brotliDecompress, inflateRaw, unzip, zstdDecompress } from 'node:zlib';
import type { RawResponse } from './http-attempt.ts';

type Unpack = (bytes: Buffer, options: { maxOutputLength: number }) => Promise<Buffer>;

/** Without this header a server may choose any coding. Not deflate, on whose form servers disagree. */
export const ACCEPTED_CODINGS = 'gzip, br';

/** Each layer may unpack to the full limit. */
const MAX_LAYERS = 3;
const unwrap: Unpack = promisify(unzip);
const unpackers = new Map<string, Unpack>([
  ['gzip', unwrap],
  ['x-gzip', unwrap],
  ['deflate', (bytes, options) => unwrap(bytes, options).catch(() => promisify(inflateRaw)(bytes, options))],
  ['br', promisify(brotliDecompress)],
  ['zstd', promisify(zstdDecompress)],
]);

/** Undefined for a coding that we don't know, for damaged bytes, and past `maxBytes`. */
export async function unpackedBody(
  { body, headers }: RawResponse,
  maxBytes: number,
): Promise<Buffer | undefined> {
  if (!body?.length) return body;
  const listed = String(headers['content-encoding'])
    .toLowerCase()
    .split(/[\s,]+/);
  const codings = listed.filter((coding) => coding !== '' && coding !== 'identity');
  if (codings.length > MAX_LAYERS) return undefined;
  let bytes: Buffer | undefined = body;
  for (const coding of codings.reverse()) {
    bytes &&= await unpackers
      .get(coding)?.(bytes, { maxOutputLength: maxBytes })
      .catch(() => undefined);
  }
  return bytes;
}
