import assert from 'node:assert/strict';
import { join } from 'node:path';
import { shopWith } from './shop-with.ts';
import type { Stage } from './stage.ts';

/** The shop, with the workflows of bench/waiting. */
export async function waitingProject(stage: Stage) {
  const { root, remove } = await shopWith(join(import.meta.dirname, '../waiting'));
  stage.defer(remove);
  return root;
}

/** Copies a real run that waits, with its entries. No replica may be at work on it. */
export async function copyRun({ sql }: Stage, id: string, copies: number) {
  const newId = `(left('${id}', 28) || lpad(to_hex(n), 8, '0'))::uuid`;
  const tables = [
    ['breakwater.run', 'id', { id: newId, reference: `${newId}::text` }],
    ['breakwater.entry', 'run', { run: newId }],
  ] as const;
  for (const [table, key, changed] of tables) {
    const [original] = await sql(`select * from ${table} where ${key} = '${id}'`);
    assert.ok(original, `The run has no row in ${table}.`);
    const values = Object.keys(original).map((column) => changed[column] ?? `"${column}"`);
    await sql(
      `insert into ${table} select ${values.join()} from ${table}, generate_series(1, ${copies}) n
       where ${key} = '${id}' on conflict do nothing`,
    );
  }
}
