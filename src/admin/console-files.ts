import { readFile } from 'node:fs/promises';

/** The console is at the package's root, two levels above both src/admin/ and dist/admin/. */
const FOLDER = new URL('../../console/', import.meta.url);

/** No dot is allowed before the extension, so a path can't leave the console's folder. */
const FILE = /^\/((?:[a-z-]+\/)*[a-z-]+\.(html|css|js|svg))$/;

const TYPES: Readonly<Record<string, string>> = {
  html: 'text/html',
  css: 'text/css',
  js: 'text/javascript',
  svg: 'image/svg+xml',
};

export async function readConsoleFile(path: string): Promise<{ type: string; body: string } | undefined> {
  const [, name, extension] = FILE.exec(path === '/' ? '/index.html' : path) ?? [];
  if (!name) return undefined;
  const body = await readFile(new URL(name, FOLDER), 'utf8').catch(() => undefined);
  return body === undefined ? undefined : { type: TYPES[extension!]!, body };
}
