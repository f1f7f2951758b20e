import { setTimeout } from 'node:timers/promises';
import { afterAll, afterEach, beforeAll, expect, test } from '@jest/globals';
import type { Browser } from 'playwright-core';
import { loadProject } from '../../src/app/project/project.ts';
import { seedDemoRows } from '../../src/app/start-database.ts';
import { startReferenceApp } from '../support/application.ts';
import { ROOT } from '../support/replica.ts';
import { until } from '../support/until.ts';
import { tokenOf } from './audit-app.ts';
import { launchBrowser } from './browser.ts';
import { ADMIN_TOKEN, type Desk, isAt, rare } from './desk.ts';
import { bank } from './desk-project/datasources/services.ts';
import { book, letter, loan, order, parcel, world } from './desk-project/workflows/desk.ts';
import { openConsole, type Operator } from './operator-page.ts';

const MARKUP = '<img src=x onerror="document.title=1">/../?#%';
const TRACE_ID = '4bf92f3577b34da6a3ce929d0e0e4736';

/** One operator is at a desk and at the first replica, and the other on a phone and at the second. */
export function inBrowser(desk: Desk, chromium: string) {
  const complaints: string[] = [];
  let browser: Browser;
  let wide: Operator;
  let phone: Operator;
  const both = (work: (operator: Operator) => Promise<unknown>) => Promise.all([wide, phone].map(work));
  const bothSee = (text: string | RegExp, within?: string) =>
    both(({ refresh, sees }) => refresh().then(() => sees(text, within)));

  beforeAll(async () => {
    browser = await launchBrowser(chromium);
    [wide, phone] = (await Promise.all(
      [1280, 390].map((width, at) => openConsole(browser, desk.replicas[at]!.admin.url, width, complaints)),
    )) as [Operator, Operator];
  });
  afterAll(() => browser.close());
  afterEach(() => expect(complaints.splice(0)).toEqual([]));

  test('each wrong token shows, signing in keeps the address, and signing out leaves nothing', () =>
    both(async ({ page, go, click, sees, expectTidy }) => {
      await go('runs/order-7');
      const tries = {
        wrong: 'That is not the value',
        'fälsch 鍵': '2 wrong tokens',
        [ADMIN_TOKEN]: 'Finished.',
      };
      const signIn = async (token: string) => {
        await page.getByLabel('Admin token').fill(token);
        await click('Open the console');
        await sees(tries[token]!);
        await expectTidy();
      };
      for (const token of Object.keys(tries)) await signIn(token);
      await click('Sign out');
      expect(await page.locator('body').textContent()).not.toContain('order-7');
      await page.reload();
      await signIn(ADMIN_TOKEN);
    }));

  test("operators sign in as themselves, and a run's page shows who did what and why", async () => {
    await desk.start(loan, 'audited');
    await desk.once('audited', isAt('approval'));
    const { page, go, click, confirm, sees, region, expectTidy } = phone;
    const signIn = async (token: string) => {
      await page.getByLabel('Admin token').fill(token);
      await click('Open the console');
    };
    const cancel = async () => {
      await click('Cancel run');
      await page.getByLabel('Reason').fill(MARKUP + 'x'.repeat(300));
      await expectTidy();
      await confirm('Cancel run');
    };
    await go('runs/audited');
    await click('Sign out');
    await signIn(await tokenOf('member', []));
    await sees('your token needs the scope breakwater:view');
    await signIn(await tokenOf('alice', ['breakwater:operate'], { lifetime: 0 }));
    await sees('The token has expired.');
    await signIn(await tokenOf('bob', ['breakwater:view']));
    await cancel();
    await sees('your token needs the scope breakwater:operate', '#toasts');
    await click('Sign out');
    await signIn(await tokenOf('<b>alice</b>', ['breakwater:operate']));
    await cancel();
    const expectEntry = async () => {
      const shown = await region('Audit trail').textContent();
      for (const text of ['Cancelled the run', 'operator "<b>alice</b>"', 'resting', MARKUP])
        expect(shown).toContain(text);
      expect(shown).not.toContain('bob');
      await expectTidy();
    };
    await expectEntry();

    await desk.once('audited', ({ status }) => status === 'undone');
    await desk.sql(`delete from breakwater.run where reference = 'audited'`);
    await page.reload();
    await sees('Search for this id');
    await expectEntry();
    await click('Sign out');
    await signIn(ADMIN_TOKEN);
  });

  test("the second operator's verdict is refused, and one refund is sent", async () => {
    desk.faults.set('/ship/race', 500).set('/refund/race', 500);
    await desk.start(order, 'race');
    await both(async ({ go, click, sees, expectTidy }) => {
      await go('runs/race');
      await click('It did not happen');
      await sees('Check the records of carrier', 'dialog');
      await expectTidy();
    });
    await wide.confirm('It did not happen');
    await bothSee('Parked at the undo of "charge"', 'main');
    await phone.confirm('It did not happen');
    await phone.sees('Nothing was done: the run has changed', '#toasts');
    expect(desk.sent('/refund/race')).toBe(1);
  });

  test('an action says what will really happen', async () => {
    desk.faults.set('/ship/crate', 500);
    const [crate] = await desk.enqueue(parcel, ['crate']);
    const enqueued = desk.enqueue(book, [MARKUP]);
    await phone.go(`runs/${crate}`);
    await Promise.all([wide.click('Resume'), phone.click('Retry')]);
    await both(({ sees }) => sees('is not sent again', 'dialog'));
    await Promise.all([wide.confirm('Resume'), phone.confirm('Retry')]);
    await both(({ sees }) => sees('is not sent again', '.toast.warn'));
    expect([desk.sent('/refund/race'), desk.sent('/ship/crate')]).toEqual([1, 1]);

    const [booking] = await enqueued;
    await both(async ({ page, go, click, sees, confirm }) => {
      await go(`runs/${booking}`);
      await click('It happened');
      await sees(/database step.*work will be skipped/, 'dialog');
      expect(await page.locator('.toast').count()).toBe(0);
      await confirm('Go back');
    });

    const digesting = Promise.withResolvers<void>();
    world.digesting = digesting.promise;
    await both(({ go }) => go(''));
    const runNow = ({ page, click }: Operator) =>
      click('Run now', page.getByRole('group', { name: 'digest' }));
    await both(runNow);
    await wide.confirm('Run now');
    await until(async () => (await desk.read('runs', { name: 'digest' })).runs[0].running);
    await phone.confirm('Run now');
    await phone.sees('digest is running already', '.toast.warn');
    digesting.resolve();
  });

  test('search, filters and pages find a run, and a reload keeps the place', () =>
    both(async ({ page, go, click, sees, expectTidy }) => {
      await go('');
      await page.getByLabel('Id', { exact: true }).fill('order-7');
      await click('Search');
      await page.getByRole('link', { name: 'order-7' }).click();
      await sees('carrier at depot');

      await go('runs');
      await page.getByLabel('Name').fill('order');
      await page.getByLabel('Status').focus();
      await page.getByLabel('Status').selectOption('done');
      await page.locator('form[data-key*="name=order&status=done"] [name=status]:focus').waitFor();
      await page.getByRole('link', { name: 'Older' }).press('Enter');
      await sees('Newest', '.pages');
      await page.locator('main:focus').waitFor();
      await expectTidy();
      await page.evaluate('scrollTo(0, 700)');
      const rows = await page.locator('.run .id').allTextContents();
      await page.reload();
      await page.waitForFunction('scrollY === 700');
      expect([rows.length, await page.locator('.run .id').allTextContents()]).toEqual([50, rows]);

      await go('runs/long');
      await page.getByRole('link', { name: 'Last' }).click();
      await sees('1001 to 1100 of 1,100');
    }));

  test("a run's page shows its history, in which stored text stays text", async () => {
    await desk.start(
      loan,
      MARKUP,
      { note: `\u202E${MARKUP.repeat(5)}`, apiKey: 'hunter2' },
      { tenant: MARKUP },
    );
    const { id } = await desk.once(MARKUP, isAt('approval'));
    const trace = JSON.stringify({ trace: { traceparent: `00-${TRACE_ID}-00f067aa0ba902b7-01` } });
    await desk.sql('update breakwater.run set facts = facts || $2 where id = $1', [id, trace]);
    await desk.webhook({ id: 'first', loan: MARKUP });
    await both(({ go }) => go(`runs/${encodeURIComponent(MARKUP)}`));
    await bothSee(/waits for the signal approved .* until \d+ \w+ 20\d\d/);
    await desk.webhook({ id: 'second', loan: MARKUP, by: 'the librarian' });
    await desk.once(id, isAt('lent'));
    await bothSee('Resting at "lent"');
    await both(async ({ page, region, sees, expectTidy }) => {
      await sees('Nobody has approved.');
      expect(await region('Signals').textContent()).toMatch(/received.*webhook.approvals.*the librarian/s);
      expect(await region('Children').textContent()).toContain('wrap');
      expect(await region('Steps').getByRole('img').count()).toBe(5);
      const text = await page.locator('main').textContent();
      expect([TRACE_ID, MARKUP, 'hunter2'].map((part) => text!.includes(part))).toEqual([true, true, false]);
      expect(text).toContain(String.raw`\u202e<img`);
      expect(await page.locator('main img').count()).toBe(0);
      await page.locator('summary').first().click();
      await page.reload();
      await sees('"copy": 7');
      await expectTidy();
    });
  });

  test('one operator signals a run, and the other cancels one', async () => {
    await Promise.all(
      ['wanted', 'unwanted'].map((id) => desk.start(loan, id).then(() => desk.once(id, isAt('approval')))),
    );
    await Promise.all([phone.go('runs/wanted'), wide.go('runs/unwanted')]);
    await Promise.all([phone.click('Send approved'), wide.click('Cancel run')]);
    await phone.page.getByLabel('Value, as JSON').fill('{"by": "night shift"}');
    await Promise.all([phone.confirm('Send approved'), wide.confirm('Cancel run')]);
    await Promise.all([phone.sees('Resting at "lent"'), wide.sees('Undone: cancelled')]);
    expect(world.done).toEqual(expect.arrayContaining(['wanted by night shift', 'released unwanted']));
  });

  test('a double click confirms nothing, and two clicks settle all dead letters that match', async () => {
    const [[kept]] = await Promise.all(
      ['east', 'west'].map((tenant) => desk.enqueue(letter, Array(10).fill(tenant), { tenant })),
    );
    await until(async () => (await desk.read('dead-letters', { name: 'letter' })).count === 20);
    await both(async ({ page, go, dialog }) => {
      await go(`runs/${kept}`);
      await page.getByRole('button', { name: 'Discard', exact: true }).dblclick();
      // Wherever the dialog's own button has come up, the second click is on it.
      const { x, y } = (await dialog.getByRole('button', { name: 'Discard' }).boundingBox())!;
      await page.mouse.move(x + 9, y + 9);
      await page.mouse.down({ clickCount: 2 });
      await page.mouse.up({ clickCount: 2 });
      expect(await dialog.isVisible()).toBe(true);
      await page.keyboard.press('Escape');
    });

    world.mended.add('east');
    await Promise.all([wide.go('runs?status=dead&tenant=east'), phone.go('runs?status=dead&tenant=west')]);
    await Promise.all([wide.click('Retry all dead letters'), phone.click('Discard all dead letters')]);
    await Promise.all([wide.confirm('Retry 10'), phone.confirm('Discard 10')]);
    await both(({ sees }) => sees('No run matches'));
    await until(() => world.done.filter((note) => note === 'east').length === 10);
  });

  test('the tiles say what is so', async () => {
    const call = (times: number) =>
      Promise.all(
        desk.replicas.map(async (replica) => {
          for (let n = 0; n < times; n += 1) await replica.run(() => bank.rate({})).catch(() => {});
        }),
      );
    const bankIs = (label: string) => bothSee(new RegExp(`^${label}$`), '[aria-label=bank] > header');
    const force = (mode: string) =>
      Promise.all([0, 1].map((at) => desk.act('force-breaker', { upstream: 'bank', mode }, at)));
    const halfOpen = () =>
      until(() =>
        desk.replicas.every(
          ({ upstreams }) => !JSON.stringify(upstreams.status()).includes('"state":"open"'),
        ),
      );
    await both(({ go }) => go(''));
    desk.faults.set('/list/charges', 500);
    for (const name of ['charges', 'parcels']) await desk.act('run-schedule', { name });

    desk.faults.set('/main', 'drop');
    await call(6);
    await bankIs('failing over');
    await both(({ region }) =>
      until(async () => {
        await call(1);
        const errors = await region('bank').locator('figcaption b').nth(1).textContent();
        return errors !== '–' && errors;
      }).then((errors) => expect(errors).toBe('0%')),
    );
    await bothSee('charges could not be checked', '.tiles');
    await bothSee('The outcome of 82 writes is unknown', '.tiles');

    desk.faults.set('/spare', 502);
    await force('closed');
    await call(6);
    await bothSee('bank is failing, and forced closed', '.tiles');
    await bothSee(/^Failure rate100%$/, '[aria-label=bank]');
    await bothSee(/Cause: an answer with status 502 at \d\d:\d\d:\d\d/);
    await both(({ expectTidy }) => expectTidy());
    await bothSee('refused by a guard');

    await force('automatic');
    await call(6);
    await halfOpen();
    for (const provider of ['/main', '/spare']) desk.faults.delete(provider);
    await call(3);
    await bankIs('recovering');
    await bothSee('on standby · breaker half-open');

    await call(3);
    desk.faults.set('/main', () => setTimeout(2_050));
    await call(1);
    await bankIs('slow');
    await bothSee(/Cause: an answer took \d/, '[aria-label=main]');
  });

  test('a frozen gateway shows as stale, with the age of the figures', () =>
    both(async ({ page, sees, refresh }) => {
      await page.clock.install();
      await page.reload();
      await sees(/^live$/);
      await page.clock.pauseAt(Date.now() + 60_000);
      const answered = page.waitForResponse(/api\/status/);
      await refresh();
      await answered;
      await sees(/^live$/);
      await page.route(/api/, () => {});
      await page.clock.runFor(2_900);
      expect(await page.locator('.banner').textContent()).toMatch(
        /not answering. These figures are \d+ \w+ old/,
      );
      await page.unrouteAll();
      await page.clock.resume();
      await refresh();
      await sees(/^live$/);
    }));

  test('a database that may be a copy says so everywhere, until an operator confirms it', async () => {
    expect((await desk.command('confirm-live')).output).toContain('is not held');
    await desk.sql(`update breakwater.identity set identity = identity || '{"deployment": "elsewhere"}'`);
    await both(({ go }) => go(''));
    await both(({ sees }) => sees('Its deployment was named "elsewhere"', '.notice'));
    await both(({ expectTidy }) => expectTidy());
    expect((await desk.command('status')).output).toMatch(/confirm-live[^]*Money: Work is held/);

    await phone.click('Confirm as live');
    await phone.confirm('Confirm as live');
    await both(({ sees }) => sees(/had a restore.*may be missing/, '.notice'));
    expect((await desk.read('status')).workflows.hold).toBeNull();
  });

  test('a run is stranded only once no replica has its version', async () => {
    const [, second] = desk.replicas;
    await second!.run(() => rare.start(second!.db, undefined, { id: 'rare' }));
    expect(await desk.read('run', { id: 'rare' })).toMatchObject({ stranded: false, label: 'resting' });
    await second!.stop();
    await wide.sees('No replica has version 2 of rare', '.tiles');
    await phone.sees('This replica is not answering.');

    const background = () => phone.page.evaluate('getComputedStyle(document.body).backgroundColor');
    const light = await background();
    await phone.click('Switch between light and dark');
    expect(await background()).not.toBe(light);
    await both(({ page }) => page.close());
  });

  test('a newcomer watches a breaker open and the orders heal', async () => {
    const app = await startReferenceApp({ PAYMENTS_BREAKER_OPEN_MS: '300' });
    try {
      await seedDemoRows(await loadProject(ROOT), app.database!);
      const { page, region, click, sees } = await openConsole(browser, app.admin.url, 1280, complaints);
      const flip = (provider: string, name: string) =>
        click(name, region('payments').getByRole('group', { name: provider }));
      await sees('All healthy');
      for (const provider of ['sandbox-1', 'sandbox-2']) await flip(provider, 'dead');
      await click('Start demo traffic');
      await sees('Waiting to try again at "charge"');
      await region('payments').locator('path.line.bad').waitFor({ state: 'attached' });
      await click('Stop demo traffic');
      await flip('sandbox-1', 'healthy');
      await sees('No workflow is parked, waiting or at work.');
      await page.close();
      expect(await app.db.query('select distinct status from orders')).toEqual([{ status: 'PAID' }]);
    } finally {
      await app.stop();
    }
  });
}
