import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { readTextFile } from '../../src/core/settings/text-file.ts';

const folder = mkdtempSync(join(tmpdir(), 'text-file-'));
afterAll(() => rmSync(folder, { recursive: true }));

function read(bytes: Buffer) {
  writeFileSync(join(folder, 'saved'), bytes);
  return readTextFile(join(folder, 'saved'), 'notes.txt');
}

test('UTF-8 is read with or without a byte order mark, and with any line ends', async () => {
  expect(await read(Buffer.from('Müller 😀\r\nA=1\rB=2\n'))).toBe('Müller 😀\nA=1\nB=2\n');
  expect(await read(Buffer.from('\uFEFFMüller'))).toBe('Müller');
});

test.each([
  ['Windows-1252', Buffer.from('Müller', 'latin1')],
  ['UTF-16', Buffer.from('\uFEFFA=1', 'utf16le')],
  ['big-endian UTF-16', Buffer.from('\uFEFFA=1', 'utf16le').swap16()],
  ['UTF-16 with no mark', Buffer.from('A=1', 'utf16le')],
  [
    'UTF-8 to which PowerShell added a line',
    Buffer.concat([Buffer.from('A=1\n'), Buffer.from('B=2', 'utf16le')]),
  ],
])('%s is refused by name', async (_, bytes) => {
  await expect(read(bytes)).rejects.toThrow(/^notes\.txt is not UTF-8 text/);
});
