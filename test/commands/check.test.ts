import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { linkedProject, succeeds } from '../support/linked-project.ts';
import { runCommand } from '../support/replica.ts';

test("check prints the policy that the environment makes, and warns of a write's short timeout", async () => {
  const output = await succeeds(
    runCommand(['check'], { POINTS_READ_TIMEOUT_MS: '900', POINTS_MAX_CONCURRENT: '7' }),
  );
  expect(output).toMatch(/deduct +write +POST \/deductions .* 900 ms .*unknown, never resent/);
  expect(output).toContain('7 at once');
  expect(output).toMatch(/Warning: points\.deduct: .*under 3 s/);
  expect(output).not.toContain('Warning: points.balance');
});

test('check lists every problem at once, and starts nothing', async () => {
  const project = await linkedProject();
  project.write(
    'breakwater.config.ts',
    "export default { gateway: { limits: { depth: 0 } }, database: { timeouts: { lock: 'soon' } } };",
  );
  project.write('datasources/database/migrations/3-empty.ts', 'export {};');
  project.write(
    'datasources/database/keyless.ts',
    "import { defineEntity, p } from 'breakwater'; export const Keyless = defineEntity({ name: 'Keyless', properties: { a: p.text() } });",
  );
  const { code, output } = await project.command(['check'], { NODE_ENV: 'production' });
  expect(existsSync(join(project.root, '.data'))).toBe(false);
  project.remove();

  expect(code).toBe(1);
  for (const name of [
    'DATABASE_URL',
    'JWT_SECRET',
    'PRICING_URL',
    'limits.depth',
    'timeouts.lock',
    '3-empty.ts',
    'Keyless',
  ]) {
    expect(output).toContain(name);
  }
});
