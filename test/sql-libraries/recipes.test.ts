import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { ROOT } from '../support/replica.ts';

const read = (path: string) => readFileSync(join(ROOT, path), 'utf8');

test.each(['kysely', 'drizzle', 'prisma'])(
  "the guide's recipe for %s is the one that the tests run",
  (name) => {
    expect(read('docs/guides/sql-libraries.md')).toContain(read(`test/sql-libraries/recipes/${name}.ts`));
  },
);
