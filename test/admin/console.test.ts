import { afterAll, afterEach, beforeAll, expect, test } from '@jest/globals';
import type { Browser, Page } from 'playwright-core';
import { seedDemoRows } from '../../src/app/start-database.ts';
import { loadProject } from '../../src/app/project.ts';
import { startReferenceApp } from '../support/application.ts';
import { describeWithProgram } from '../support/programs.ts';
import { ROOT } from '../support/replica.ts';
import { until } from '../support/until.ts';
import { launchBrowser } from './browser.ts';
import { startTroubledApp } from './troubled-app.ts';
import { world } from './troubled-project/workflows/troubles.ts';

const ADMIN_TOKEN = 'an-admin-token-for-tests-long-enough';
const MARKUP = '<img src=x onerror="document.title=1"><script>document.title=1</script>';

describeWithProgram('chromium', 'chromium', 'the console', (chromium) => {
  let browser: Browser;
  let page: Page;
  let stop: () => Promise<void>;
  let complaints: string[];

  beforeAll(async () => void (browser = await launchBrowser(chromium)));
  afterAll(() => browser.close());
  afterEach(async () => {
    await page.close();
    await stop();
    expect(complaints).toEqual([]);
  });

  async function open(app: { admin: { url: string }; stop(): Promise<void> }) {
    stop = () => app.stop();
    complaints = [];
    page = await browser.newPage();
    page.setDefaultTimeout(60_000);
    page.on('pageerror', (error) => complaints.push(error.message));
    // Refused and failed requests are part of these tests; a breach of the security policy is not.
    page.on('console', (line) => {
      if (line.type() === 'error' && !/401|net::ERR_/.test(line.text())) complaints.push(line.text());
    });
    page.on(
      'request',
      (request) => request.url().startsWith(app.admin.url) || complaints.push(request.url()),
    );
    await page.goto(app.admin.url);
  }
  const click = (name: string) => page.getByRole('button', { name, exact: true }).click();
  const sees = (text: string | RegExp) => page.getByText(text).first().waitFor();
  const flip = (upstream: string, provider: string, name: string) =>
    page
      .getByRole('region', { name: upstream })
      .getByRole('group', { name: provider })
      .getByRole('button', { name })
      .click();

  test('a newcomer watches a breaker open and the orders heal', async () => {
    const app = await startReferenceApp({ PAYMENTS_BREAKER_OPEN_MS: '1000' });
    await seedDemoRows(await loadProject(ROOT), app.database!);
    await open(app);
    await sees('All healthy');

    await flip('payments', 'sandbox-1', 'dead');
    await flip('payments', 'sandbox-2', 'dead');
    await click('Start demo traffic');
    await sees('payments is down');
    await sees(/\d+ sagas? waiting/);
    expect(await page.getByRole('region', { name: 'payments' }).locator('path.line.bad').count()).toBe(1);
    await page.locator('summary').first().click();
    await sees('deduct points done');

    await click('Stop demo traffic');
    await flip('payments', 'sandbox-1', 'healthy');
    await sees('Every saga has settled.');
    expect(await app.db.query('select distinct status from orders')).toEqual([{ status: 'PAID' }]);

    await flip('points', 'sandbox-1', 'Open');
    await click('Force open');
    await sees('points is cut off');

    await app.stop();
    await sees('no answer from this replica');
  });

  test('an operator signs in and settles work, whose stored text stays text', async () => {
    const app = await startTroubledApp({ ADMIN_TOKEN });
    await app.parkSaga(MARKUP);
    await app.failTask(`${MARKUP}!`);
    await open(app);
    for (const token of ['wrong', ADMIN_TOKEN]) {
      await page.getByLabel('Admin token').fill(token);
      await click('Open the console');
      await sees(token === 'wrong' ? 'That is not the value' : '1 parked saga and 1 dead letter.');
    }

    for (const summary of await page.locator('summary').all()) await summary.click();
    expect(await page.locator('.timeline').textContent()).toContain(MARKUP);
    expect(await page.locator('main img, main script').count()).toBe(0);

    await click('It happened');
    await click('Cancel');
    world.mended.add(MARKUP).add(`${MARKUP}!`);
    await click('Resume');
    await click('Retry');
    await page.getByRole('row', { name: 'digest' }).getByRole('button').click();
    await sees('Nothing in doubt');
    await until(() => world.done.length === 3);
    const actions = app.logs.filter(({ event }) => event === 'operator.acted').map(({ action }) => action);
    expect(actions).toEqual(['resume-saga', 'retry-dead-letter', 'run-schedule']);

    const background = () =>
      page
        .locator('body')
        .evaluate((body: any) => (globalThis as any).getComputedStyle(body).backgroundColor);
    const light = await background();
    await click('Switch between light and dark');
    expect(await background()).not.toBe(light);
  });
});
