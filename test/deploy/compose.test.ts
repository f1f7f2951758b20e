import { spawnSync } from 'node:child_process';
import { expect, test } from '@jest/globals';
import { parse } from 'yaml';
import { loadProject } from '../../src/app/project/project.ts';
import { readSettings } from '../../src/app/settings.ts';
import { describeWithProgram } from '../support/programs.ts';
import { ROOT } from '../support/replica.ts';

const SECRETS = {
  POSTGRES_PASSWORD: 'a'.repeat(64),
  JWT_SECRET: 'b'.repeat(64),
  ADMIN_TOKEN: 'c'.repeat(64),
  PAYMENTS_WEBHOOK_SECRET: 'd'.repeat(64),
};

describeWithProgram('docker-compose', 'docker-compose', 'the compose file', (compose) => {
  // An empty variable also overrides whatever a developer's .env says.
  const config = (secrets: object) =>
    spawnSync(compose, ['config'], {
      cwd: ROOT,
      env: { PATH: process.env.PATH, ...secrets },
      encoding: 'utf8',
    });

  test('is valid, and gives a replica every setting that production demands', async () => {
    const { stdout, status } = config(SECRETS);
    expect(status).toBe(0);
    const environment = { ...parse(stdout).services['replica-2'].environment, NODE_ENV: 'production' };
    const { admin, database } = await readSettings(await loadProject(ROOT, environment));
    expect(admin?.token).toBe(SECRETS.ADMIN_TOKEN);
    // The database's image has no certificate.
    expect(database?.url).toContain('sslmode=disable');
  });

  test.each(Object.keys(SECRETS))('has no default for %s', (secret) => {
    const { stderr, status } = config({ ...SECRETS, [secret]: '' });
    expect(status).not.toBe(0);
    expect(stderr).toContain('set it in .env');
  });
});
