import { readFile } from 'node:fs/promises';
import { StartupError } from '../startup-error.ts';

const utf8 = new TextDecoder('utf-8', { fatal: true });

/** Reads a user's UTF-8 file, drops a byte order mark, and turns line ends into LF. Errors call the file `name`. */
export async function readTextFile(path: string, name = path): Promise<string> {
  const bytes = await readFile(path);
  try {
    const text = utf8.decode(bytes);
    // UTF-16 without a byte order mark is valid UTF-8, with a NUL beside each ASCII character.
    if (!text.includes('\0')) return text.replaceAll(/\r\n?/g, '\n');
  } catch {}
  throw new StartupError(`${name} is not UTF-8 text. If it is in UTF-16 or Windows-1252, save it as UTF-8.`);
}
