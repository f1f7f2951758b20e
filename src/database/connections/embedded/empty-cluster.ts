import { randomUUID } from 'node:crypto';
import { mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { PGlite } from '@electric-sql/pglite';

const PGLITE = join(createRequire(import.meta.url).resolve('@electric-sql/pglite'), '../..');

/**
 * An archive of an empty data directory. Running initdb takes four fifths of a first start, so the archive is cached
 * on disk.
 */
export async function emptyCluster(): Promise<Blob> {
  const { version } = JSON.parse(await readFile(join(PGLITE, 'package.json'), 'utf8')) as { version: string };
  // initdb stores the time zone.
  const zone = encodeURIComponent(Intl.DateTimeFormat().resolvedOptions().timeZone);
  const file = join(PGLITE, `../../.cache/breakwater/pglite-${version}-${zone}.tgz`);
  const bytes = await readFile(file).catch(async () => {
    const made = await makeCluster();
    // Where nothing can be written, each start makes its own.
    await keep(file, made).catch(() => {});
    return made;
  });
  return new Blob([bytes], { type: 'application/x-gzip' });
}

async function makeCluster(): Promise<Buffer<ArrayBuffer>> {
  const pglite = await PGlite.create();
  const dump = await pglite.dumpDataDir('gzip').finally(() => pglite.close());
  return Buffer.from(await dump.arrayBuffer());
}

async function keep(file: string, bytes: Buffer): Promise<void> {
  const unfinished = `${file}.${randomUUID()}`;
  await mkdir(dirname(file), { recursive: true });
  await writeFile(unfinished, bytes, { flush: true });
  await rename(unfinished, file);
}
