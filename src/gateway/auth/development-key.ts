import { randomBytes } from 'node:crypto';
import { link, mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { readTextFile } from '../../core/settings/text-file.ts';

/** A random signing key, made once and kept, so that a printed token still works after a restart. Without a folder it is not kept. */
export async function developmentKey(dataFolder: string | undefined): Promise<string> {
  const key = randomBytes(32).toString('base64url');
  if (dataFolder === undefined) return key;
  const file = join(dataFolder, 'jwt-secret');
  const draft = `${file}.${randomBytes(8).toString('hex')}`;
  await mkdir(dataFolder, { recursive: true, mode: 0o700 });
  await writeFile(draft, key, { mode: 0o600 });
  try {
    // A hard link appears atomically and fails if the file exists, so replicas that start together agree on one key.
    await link(draft, file);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
  } finally {
    await rm(draft);
  }
  return (await readTextFile(file)).trim();
}
