import { promisify } from 'node:util';
import { brotliDecompress, inflateRaw, unzip, zstdDecompress } from 'node:zlib';
import type { RawResponse } from './http-attempt.ts';

type Unpack = (bytes: Buffer, options: { maxOutputLength: number }) => Promise<Buffer>;

/**
 * Without Accept-Encoding a server may choose any coding. Deflate isn't offered, because servers disagree on its
 * format.
 */
export const ACCEPTED_CODINGS = 'gzip, br';

/** The number of codings is limited, because each of them may decompress to the full size limit. */
const MAX_LAYERS = 3;
const unwrap: Unpack = promisify(unzip);
const unpackers = new Map<string, Unpack>([
  ['gzip', unwrap],
  ['x-gzip', unwrap],
  ['deflate', (bytes, options) => unwrap(bytes, options).catch(() => promisify(inflateRaw)(bytes, options))],
  ['br', promisify(brotliDecompress)],
  ['zstd', promisify(zstdDecompress)],
]);

/** Decompresses the body. Returns undefined for an unknown coding, for damaged bytes, or if it exceeds `maxBytes`. */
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
