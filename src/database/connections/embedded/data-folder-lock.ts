import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { StartupError } from '../../../core/startup-error.ts';

const SQLITE_BUSY = 5;

/**
 * PGlite lets two processes open one folder, and then loses committed rows. SQLite's lock is the operating
 * system's, so unlike a pid file it dies with its process. Returns the function that unlocks.
 */
export function lockDataFolder(folder: string): () => void {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const lock = new DatabaseSync(join(folder, 'lock'));
  try {
    lock.exec('begin exclusive');
  } catch (error) {
    lock.close();
    if ((error as { errcode?: number }).errcode !== SQLITE_BUSY) throw error;
    throw new StartupError(
      `Another process is using the embedded database in ${folder}. ` +
        'Stop it, give this one another DATA_DIR, or set DATABASE_URL to share a PostgreSQL server.',
    );
  }
  return () => lock.close();
}
