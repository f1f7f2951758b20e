// The example shop, the desk and a sale through Stripe share one replica and one browser.
import { afterAll, afterEach, beforeAll, expect, test } from '@jest/globals';
import { signal, workflow } from 'breakwater';
import type { Browser } from 'playwright-core';
import { z } from 'zod';
import { loadProject } from '../../src/app/project/project.ts';
import { signUp } from '../support/graphql-client.ts';
import { describeOnPostgres } from '../support/postgres.ts';
import { describeWithProgram } from '../support/programs.ts';
import { ROOT } from '../support/replica.ts';
import { startTcpProxy } from '../support/tcp-proxy.ts';
import { until } from '../support/until.ts';
import { launchBrowser } from './browser.ts';
import { ADMIN_TOKEN, isAt, isParked, useDesk } from './desk.ts';
import { bank } from './desk-project/datasources/services.ts';
import { letter, loan, order, parcel, world } from './desk-project/workflows/desk.ts';
import { openConsole, type Operator } from './operator-page.ts';
import { STRIPE_WEBHOOK_SECRET, useStripe } from './stripe-sale.ts';

const reviewed = signal('reviewed', {
  schema: z.object({
    verdict: z.enum(['approve', 'refuse']),
    urgent: z.boolean().default(false),
    payout: z.object({ cents: z.int(), to: z.string() }),
    tags: z.array(z.string()).optional(),
    note: z.string().optional(),
  }),
});
const review = workflow('review', (run) => run.waitFor('review', reviewed, { key: run.id }));

describeOnPostgres('on PostgreSQL', () =>
  describeWithProgram('chromium', 'chromium', 'the console', inBrowser),
);

function inBrowser(chromium: string) {
  const stripe = useStripe();
  let proxy: Awaited<ReturnType<typeof startTcpProxy>>;
  const desk = useDesk({
    async projects({ definitions }) {
      const shop = await loadProject(ROOT);
      return [
        {
          ...shop,
          definitions: [...shop.definitions, ...definitions, ...stripe.definitions, reviewed, review],
        },
      ];
    },
    async environment(databaseUrl) {
      proxy = await startTcpProxy(Number(new URL(databaseUrl).port || 5432));
      const DATABASE_URL = Object.assign(new URL(databaseUrl), {
        hostname: '127.0.0.1',
        port: proxy.port,
      }).href;
      return { DATABASE_URL, STRIPE_WEBHOOK_SECRET };
    },
  });
  const complaints: string[] = [];
  let browser: Browser;
  let operator: Operator;

  beforeAll(async () => {
    const { db, admin } = desk.replicas[0]!;
    await db.query(`insert into products (name, price, stock) values ('Lantern', 2500, 100)`);
    browser = await launchBrowser(chromium);
    operator = await openConsole(browser, admin.url, 1280, complaints);
    await operator.page.getByLabel(/token/i).fill(ADMIN_TOKEN);
    await operator.click('Open the console');
  });
  afterAll(() => browser.close().finally(() => proxy.close()));
  afterEach(() => expect(complaints.splice(0)).toEqual([]));

  const open = (id: string) => operator.go(`runs/${encodeURIComponent(id)}`);
  const textOf = (selector: string) => operator.page.locator(selector).first().innerText();
  const headlineIs = (line: string | RegExp) =>
    operator.refresh().then(() => operator.sees(line, '.headline'));
  const badgeOf = (step: string) => textOf(`li[aria-label="${step}"] .badge`);
  const historyOf = (step: string) =>
    operator.page.getByLabel(`History of ${step}`, { exact: true }).locator('li').allInnerTexts();
  const hasEnded = ({ endedAt }: any) => endedAt;
  const shown = async (id: string) => (await desk.command('show', id)).output;
  const addFindings = (select: string, parameters?: unknown[]) =>
    desk.sql(
      `insert into breakwater.finding (reconciliation, provider, reference, problem, status) ${select}`,
      parameters,
    );

  /** The sandbox decides a charge by the start of its buyer's id. */
  async function buy(buyer: string): Promise<string> {
    const client = await signUp(desk.replicas[0]!.gateway.url, buyer);
    return (await client('mutation { placeOrder(productId: 1, points: 10) { id } }')).data.placeOrder.id;
  }

  /** Presses an action's button, and then the one in its dialog. */
  async function take(action: string, yes = action) {
    await operator.click(action, operator.page.locator('main'));
    await operator.confirm(yes);
  }

  test("a waiting, a paid and a refused order each say where the money is, with that order's findings alone", async () => {
    const [waiting, paid, refused] = await Promise.all(['pending-1', 'later-1', 'bounced-1'].map(buy));
    await Promise.all([paid!, refused!].map((id) => desk.once(id, hasEnded)));
    await addFindings(
      `values ('charges', 'one', $1, 'Applied 2 times.', 'open'), ('charges', 'two', $1, 'Dealt with.', 'dismissed'),
        ('charges', 'one', $1 || '0', 'Longer.', 'open'), ('charges', 'one', 'other', 'Mentions ' || $1, 'open')`,
      [paid],
    );

    await open(waiting!);
    await headlineIs('Not charged yet: 24.90 awaits the buyer');
    expect([await badgeOf('charge'), await operator.region('Open findings').count()]).toEqual([
      'accepted',
      0,
    ]);
    await operator.expectReadable();

    await open(paid!);
    await headlineIs('Paid: 24.90 charged, and 10 points deducted');
    expect(await textOf('li[aria-label=charge] summary')).toMatch(/^Result as of \d\d:/);
    expect(await operator.region('Open findings').locator('.row > p:not(.title)').allInnerTexts()).toEqual([
      'Applied 2 times.',
    ]);
    await operator.expectReadable();
    expect(await shown(paid!)).toMatch(/done\nPaid: 24.90 [^]*Open findings\n.*\n.*Applied 2 times.\n\n/);

    await open(refused!);
    await headlineIs('Not charged: the order is cancelled. The payment was declined.');
    expect([await badgeOf('charge'), await textOf('.says')]).toEqual([
      'undone',
      'Undone: failed at "payment" (payment failed).',
    ]);
    await desk.sql('delete from breakwater.finding');
  });

  test("a signal's form comes from its schema, and decides nothing by default", async () => {
    const { page, dialog, click, confirm, sees } = operator;
    const id = await buy('pending-2');
    expect(await shown(id)).toMatch(
      /charge-settled JSON[^]*applied takes true or false. Whether the buyer has paid/,
    );
    await open(id);
    await take('Send charge-settled');
    expect([await dialog.isVisible(), await page.getByLabel('applied').inputValue()]).toEqual([true, '']);
    await page.getByLabel('applied').selectOption('true');
    await confirm('Send charge-settled');
    await headlineIs('Paid: 24.90');

    await desk.start(review, 'essay');
    await open('essay');
    await click('Send reviewed');
    await page.getByLabel('verdict').selectOption('"refuse"');
    await page.getByLabel('cents').fill('12.5');
    await page.getByLabel('to', { exact: true }).fill('a "friend"');
    await page.getByLabel('tags').fill('["late"]');
    expect(
      await dialog
        .locator(':is(input, select, textarea):invalid')
        .evaluateAll((all) => all.map((each) => each.ariaLabel)),
    ).toEqual(['urgent', 'cents']);
    await page.getByLabel('urgent').selectOption('true');
    await page.getByLabel('cents').fill('1250');
    await operator.expectReadable();
    await confirm('Send reviewed');
    await sees('Finished.', '.says');
    expect((await desk.read('run', { id: 'essay' })).result).toEqual({
      verdict: 'refuse',
      urgent: true,
      payout: { cents: 1250, to: 'a "friend"' },
      tags: ['late'],
    });
  });

  test('a signal without a schema has an empty box, and goes empty only on purpose', async () => {
    const { page, dialog, confirm, sees } = operator;
    await desk.start(loan, 'plain');
    await desk.once('plain', isAt('approval'));
    await open('plain');
    await take('Send approved');
    const box = page.getByLabel('Value, as JSON');
    expect([await dialog.isVisible(), await box.inputValue(), await box.getAttribute('placeholder')]).toEqual(
      [true, '', null],
    );
    await box.fill('{');
    expect(await box.evaluate((field: any) => field.validationMessage)).toBe('This must be JSON.');
    await box.fill('');
    await page.getByLabel('Send it with nothing filled in').check();
    await confirm('Send approved');
    await sees('Resting at "lent"');
  });

  test('a waiting cancel shows on the page and in the dialogs, and each send and verdict has its time', async () => {
    const { click, confirm, sees } = operator;
    desk.faults.set('/ship/stuck', 500).set('/refund/stuck', 500);
    await desk.start(order, 'stuck');
    await desk.once('stuck', isParked);
    await open('stuck');
    await take('Cancel run');
    await desk.once('stuck', (run) => isParked(run) && run.cancelled);
    await sees(/Parked at "ship".*A cancel is waiting/, '.says');
    const { remedies } = await desk.read('run', { id: 'stuck' });
    expect(remedies.map(({ consequence }: any) => consequence.includes('A cancel is waiting'))).toEqual([
      true,
      true,
      true,
    ]);
    await click('It happened');
    await sees('A cancel is waiting, so it does not go on', 'dialog');
    await confirm('Go back');

    for (const refunds of [1, 2, 3, 4]) {
      const { state } = await desk.once('stuck', isParked);
      await desk.act('resolve-run', { id: 'stuck', state, verdict: 'not-done' });
      await desk.once('stuck', (run) => isParked(run) && desk.sent('/refund/stuck') === refunds);
    }
    await sees('Send 4 to depot: outcome unknown');
    const send = (number: number) => `Send ${number} to depot: outcome unknown (status 500).`;
    const verdict = 'Verdict by the shared token: it did not happen.';
    const withoutTime = (line: string) => /^\d+ \w+ 20\d\d, \d\d:\d\d:\d\d (.*)/.exec(line)?.[1];
    expect((await historyOf('undo charge')).map(withoutTime)).toEqual([
      send(1),
      verdict,
      send(2),
      verdict,
      send(3),
      verdict,
      send(4),
    ]);
    expect((await historyOf('ship')).map(withoutTime)).toEqual([send(1), verdict]);
    expect(await textOf('li[aria-label=ship] .problem')).toBe('an operator said that it did not happen');
    expect((await shown('stuck')).match(/20\d\d-\S+ +undo charge +(Send|Verdict)/g)).toHaveLength(7);
    await operator.expectReadable();
  });

  test("a cancel names the charge that was in doubt, and an ended run's wait stops counting", async () => {
    const sandbox = (condition: string) =>
      desk.act('set-sandbox', { upstream: 'payments', provider: 0, condition });
    await sandbox('failing');
    const id = await buy('doubtful');
    await open(id);
    await headlineIs('Charging 24.90: the provider has not confirmed it yet');
    await desk.act('cancel-run', { id });
    await headlineIs('Being cancelled: 24.90 and 10 points are returned, if they were taken');
    await sandbox('healthy');
    await operator.sees('Undone: cancelled at "charge" by the shared token.');

    await desk.start(loan, 'dropped');
    await desk.once('dropped', isAt('approval'));
    await desk.sql(
      `update breakwater.run set deadline_at = now() + interval '1h' where reference = 'dropped'`,
    );
    await open('dropped');
    await operator.sees('Deadline');
    await desk.act('cancel-run', { id: 'dropped' });
    await operator.sees('Undone: cancelled');
    expect(await textOf('main')).not.toMatch(/Until|Deadline|in \d+ (min|h)/);
  });

  test('reasons are in words', async () => {
    desk.faults.set('/ship/raw', 500).set('/refund/raw', 404);
    await desk.start(order, 'raw');
    await desk.once('raw', isParked);
    await desk.act('resolve-run', { id: 'raw', verdict: 'not-done' });
    await open('raw');
    await operator.sees('It is being undone: failed at "ship" (an operator said that it did not happen).');
    await operator.sees(/^carrier refused the undo: not found \(status 404\)\.$/, '.steps');
  });

  test("a schedule's page has its last runs, and runs it", async () => {
    const { id } = (await desk.read('runs', { name: 'charges' })).runs[0];
    desk.faults.set('/list/charges', 500);
    await desk.act('run-schedule', { name: 'charges' });
    await open(id);
    await operator.sees(/^Its last run failed. carrier /, '.says');
    await operator.expectReadable();
    desk.faults.delete('/list/charges');
    await take('Run now');
    await operator.sees('Waiting for its next time.');
    expect(await operator.region('Last runs').locator('.badge').allInnerTexts()).toEqual(['done', 'failed']);
    expect(await operator.region('Steps').count()).toBe(0);
    expect(await shown(id)).toMatch(/Last runs\n.*\n.*done\n.*carrier [^]*admin run charges --last-run 20/);
  });

  test('all of 72 findings can be reached, searched and dismissed', async () => {
    const { page, go, click, confirm, sees } = operator;
    const references = () => operator.region('Findings').locator('code').allInnerTexts();
    const openCount = async () => (await desk.read('findings')).open;
    await addFindings(
      `select 'charges', 'depot', 'ref-' || n, case when n % 6 = 0 then 'Paid 100% TWICE.' else 'Missing.' end, 'open' from generate_series(1, 72) as n`,
    );
    await go('');
    await page.getByRole('link', { name: '72 open', exact: true }).click();
    await sees('72 open.');
    const first = await references();
    await operator.expectReadable();
    await page.getByRole('link', { name: 'Older' }).click();
    await sees('Newest', '.pages');
    const second = await references();
    expect([first.length, new Set([...first, ...second]).size]).toEqual([50, 72]);

    for (const reference of second.slice(0, 3))
      await page.getByLabel(`Tick ${reference}`, { exact: true }).check();
    await take('Dismiss ticked', 'Dismiss 3');
    await sees('3 findings dismissed.');
    expect(await openCount()).toBe(69);

    await page.getByLabel('Text').fill('% twice');
    await click('Search');
    const twice = (await desk.read('findings', { search: 'TWICE' })).open;
    await sees(new RegExp(`^${twice} open`));
    await click('Dismiss all that match');
    await addFindings(`values ('charges', 'depot', 'unseen', 'Paid 100% twice.', 'open')`);
    await confirm(`Dismiss ${twice}`);
    await sees(/^1 open/);
    expect(await references()).toEqual(['unseen']);

    expect((await desk.command('findings', '--search', 'UNSEEN')).output).toMatch(
      /^\nFindings\n.*\n.*unseen.*\n$/,
    );
    expect((await desk.command('dismiss', '--all')).output).toBe(`${70 - twice} findings dismissed.\n`);
    expect(
      await desk.sql(`select count(distinct details)::int from breakwater.audit where action = 'dismiss'`),
    ).toEqual([{ count: 73 }]);
  });

  test('a dead letter that is retried from its page says that it ran, and keeps its sends until then', async () => {
    const { page, sees } = operator;
    desk.faults.set('/ship/box', 500);
    const [id] = await desk.enqueue(parcel, ['box']);
    await open(id!);
    await take('Retry and resend');
    await sees('Send 2 to depot: outcome unknown');
    expect((await historyOf('carrier.ship')).join()).toMatch(/Send 1 .*Verdict .*Send 2 /);
    const { state } = await desk.once(id!, isParked);
    await sees(state);
    desk.faults.delete('/ship/box');
    await take('Retry and resend');
    await sees('Finished.', '.says');
    await page.reload();
    await sees('Finished.', '.says');

    // A task that needs no operator is deleted when it is done, even while its page is open.
    const { db, run } = desk.replicas[0]!;
    world.mended.add('later');
    const later = await run(() => db.unitOfWork((tx) => letter.enqueue(tx, 'later', { delay: '1h' })));
    await open(later);
    await sees('Waiting', '.says');
    await desk.sql('update breakwater.run set due_at = now() where id = $1', [later]);
    await sees('It has finished, and so is no longer kept.');
  });

  test('a forced breaker is named by its provider', async () => {
    const { page, go, click, confirm, sees } = operator;
    const of = (provider: string) => operator.region('bank').getByRole('group', { name: provider });
    await go('');
    await click('Open', of('main'));
    await confirm('Force open');
    await sees('The breaker of bank at main is now forced open.', '#toasts');
    desk.faults.set('/spare', 'drop');
    for (let n = 0; n < 6; n += 1) await desk.replicas[0]!.run(() => bank.rate({})).catch(() => {});
    await sees(/bank is (down|perhaps recovering), with main forced open/, '.tiles');
    await operator.expectReadable();

    await desk.act('force-breaker', { upstream: 'bank', mode: 'open' });
    await sees('bank is cut off', '.tiles');
    await click('Auto', of('spare'));
    await sees('The breaker of bank at spare is now automatic. At main it is still forced open.', '#toasts');
    await page.getByLabel('Close this message').click();
  });

  test('a filter says when it hides the id, and a name may have any case', async () => {
    const { page, go, sees } = operator;
    await go('runs?id=stuck&status=done');
    await sees('The other filters hide 1 run with this id.');
    expect((await desk.command('list', 'stuck', '--status', 'done')).output).toContain('filters hide 1 run');
    await page.getByRole('link', { name: 'Search by the id alone' }).click();
    await sees('Parked at', '.run');
    await go('runs?name=CheckOut');
    await sees('Not charged yet: 24.90 awaits the buyer', '.run');
    await operator.expectReadable();
  });

  test("a tile's link moves the view and the focus each time", async () => {
    const { page, go } = operator;
    await go('');
    for (let time = 0; time < 2; time += 1) {
      await page.locator('.tile[data-key=Money]').press('Enter');
      await page.locator('#money:focus').waitFor();
      expect(await page.evaluate('scrollY')).toBeGreaterThan(300);
    }
  });

  test("the second click on a dialog's button reaches nothing beneath it", async () => {
    const { page, go, click, dialog } = operator;
    // A phone may report the second tap as a first one.
    for (const clickCount of [2, 1]) {
      await go('runs?status=dead');
      await desk.enqueue(letter, Array(12).fill('never'));
      await click('Discard all dead letters');
      const back = dialog.getByRole('button', { name: 'Go back' });
      await back.hover();
      await until(() => back.isEnabled());
      await page.mouse.down();
      await page.mouse.up();
      await Promise.all([page.mouse.down({ clickCount }), page.mouse.up({ clickCount })]);
      expect(await page.evaluate(`[document.querySelector('a.run:hover') !== null, location.hash]`)).toEqual([
        true,
        '#/runs?status=dead',
      ]);
    }
  });

  test("with Stripe's SDK, a pending charge is paid by its webhook, or released by a cancel", async () => {
    stripe.failsOnce.add('/v1/charges').add('/v1/refunds');
    for (const id of ['kept', 'returned']) {
      await desk.start(stripe.sale, id);
      await desk.once(id, isAt('payment'));
    }
    await open('kept');
    await headlineIs('Not charged yet: 24.90 awaits the buyer');
    expect((await historyOf('charge')).join()).toMatch(/Send 1 .*unknown.*Send 2 .*accepted/);
    const deliver = await stripe.capture('kept', desk.replicas[0]!.gateway.url);
    expect(await deliver('whsec_not_the_secret')).toBe(401);
    for (const status of [await deliver(), await deliver()]) expect(status).toBeLessThan(300);
    await headlineIs('Paid: 24.90');
    expect(await stripe.chargesOf('kept')).toMatchObject([{ captured: true, amount_refunded: 0 }]);

    await open('returned');
    await headlineIs('awaits the buyer');
    await take('Cancel run');
    await headlineIs('Not charged: 24.90 is released');
    expect(await stripe.chargesOf('returned')).toMatchObject([
      { captured: false, amount_refunded: 2490, refunds: { data: { length: 1 } } },
    ]);
    expect(await historyOf('undo charge')).toHaveLength(2);
    expect(stripe.posts.filter((path) => path === '/v1/refunds')).toHaveLength(2);
  });

  test('a database that has stopped is unreachable, and a stale page stays readable', async () => {
    const { page, go, sees } = operator;
    await go('');
    await sees('Needs an operator');
    await page.route(/api/, (route) => route.abort());
    await page.locator('main.stale').waitFor();
    await operator.expectReadable();
    await page.unrouteAll();

    proxy.cut();
    await operator.region('Database').getByText('unreachable').waitFor();
    expect(await operator.region('Database').innerText()).not.toContain('/s');
    await operator.expectReadable();
    proxy.pointAt(Number(new URL(process.env.TEST_DATABASE_URL!).port || 5432));
    await operator.region('Database').getByText('Batches').waitFor();
  });
}
