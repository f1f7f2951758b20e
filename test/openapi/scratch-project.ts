import { mkdirSync, mkdtempSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { ROOT, runCommand } from '../support/replica.ts';

/** A project outside the checkout, whose only dependency is Breakwater. */
export function scratchProject(files: Record<string, string> = {}) {
  const root = mkdtempSync(join(tmpdir(), 'breakwater-import-'));
  const tsconfig = { extends: join(ROOT, 'tsconfig.json'), include: ['datasources', 'resolvers'] };
  const all = { 'package.json': '{ "type": "module" }', 'tsconfig.json': JSON.stringify(tsconfig), ...files };
  for (const [path, text] of Object.entries(all)) {
    mkdirSync(join(root, dirname(path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  mkdirSync(join(root, 'node_modules'));
  symlinkSync(ROOT, join(root, 'node_modules/breakwater'));
  symlinkSync(join(ROOT, 'node_modules/@types'), join(root, 'node_modules/@types'));
  return { root, importOpenApi: (...args: string[]) => runCommand(['import', 'openapi', ...args], {}, root) };
}

export const fixture = (name: string) => join(ROOT, 'test/openapi/fixtures', name);
