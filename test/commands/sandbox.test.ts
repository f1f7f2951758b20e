import { expect, test } from '@jest/globals';
import { freePort } from '../support/free-port.ts';
import { runCommand, spawnCommand } from '../support/replica.ts';
import { until } from '../support/until.ts';

test('sandbox serves a stand-in on the port asked for, until it is told to stop', async () => {
  const port = await freePort();
  const { child, exited, output } = spawnCommand(['sandbox', `points=${port}`]);
  try {
    await until(() => output().includes('POINTS_URL') || child.exitCode !== null);
    expect(output()).toContain(`POINTS_URL=http://127.0.0.1:${port}\n`);
    expect(await (await fetch(`http://127.0.0.1:${port}/balances/member-1`)).text()).toBe(
      '{"balance":10000}',
    );
  } finally {
    child.kill('SIGTERM');
  }
  expect(await exited).toBe(0);
});

test('sandbox refuses an unknown name and a malformed port', async () => {
  expect(await runCommand(['sandbox', 'pints=4102'])).toEqual({
    code: 1,
    output: expect.stringContaining('- points'),
  });
  expect(await runCommand(['sandbox', 'points=99999'])).toEqual({
    code: 2,
    output: expect.stringContaining('payments=4103'),
  });
});
