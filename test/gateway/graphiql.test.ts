import { expect, test } from '@jest/globals';
import { launchBrowser } from '../admin/browser.ts';
import { tokenFor } from '../support/graphql-client.ts';
import { describeWithProgram } from '../support/programs.ts';
import { until } from '../support/until.ts';
import { serve } from './support/serve.ts';

describeWithProgram('chromium', 'chromium', 'GraphiQL', (chromium) => {
  test('queries and subscribes with the demo token, works on a phone and by keyboard, and asks no other origin for anything', async () => {
    const later = Promise.withResolvers<string>();
    async function* news(_: unknown, __: unknown, { caller }: any) {
      yield { news: `News for ${caller.id}` };
      yield { news: await later.promise };
    }
    await using gateway = await serve({
      sdl: 'type Query { greeting: String } type Subscription { news: String }',
      resolvers: {
        Query: { greeting: (_: unknown, __: unknown, { caller }: any) => `Hello, ${caller.id}` },
        Subscription: { news: { subscribe: news } },
      },
      options: { examples: ['# </script>\nquery Greet { greeting }', 'subscription Listen { news }'] },
      demoToken: await tokenFor('member-1'),
    });
    await using browser = await launchBrowser(chromium);
    const page = await browser.newPage();
    page.setDefaultTimeout(60_000);
    const complaints: string[] = [];
    page.on('pageerror', (error) => complaints.push(error.message));
    await page.route(
      ({ origin }) => origin !== new URL(gateway.url).origin,
      (route) => (complaints.push(route.request().url()), route.abort()),
    );

    await page.goto(new URL('/', gateway.url).href);
    await page.locator('.graphiql-query-editor').getByText('Greet', { exact: true }).waitFor();
    await page.getByRole('button', { name: /Execute query/ }).click();
    await page.locator('.result-window').getByText('Hello, member-1').waitFor();
    await page.getByRole('tab').getByText('Listen').click();
    await page.locator('.graphiql-query-editor').getByText('Listen', { exact: true }).waitFor();
    // GraphiQL reads a new tab's operations after a delay, and a click before that may run nothing.
    await until(async () => {
      if (await page.locator('.result-window').getByText('News for member-1').isVisible()) return true;
      const execute = page.getByRole('button', { name: /Execute query/ });
      await execute.click({ timeout: 500 }).catch(() => {});
    });
    later.resolve('More news');
    await page.locator('.result-window').getByText('More news').waitFor();

    await page.setViewportSize({ width: 390, height: 800 });
    for (const pane of ['.result-window', '.graphiql-query-editor']) {
      const { width, height } = (await page.locator(pane).boundingBox())!;
      expect(width).toBeGreaterThan(250);
      expect(height).toBeGreaterThan(150);
    }
    for (const key of ['Tab', 'Shift+Tab']) {
      await page.locator('.graphiql-query-editor textarea').focus();
      await page.keyboard.press(key);
      expect(await page.locator('.CodeMirror :focus').count()).toBe(0);
    }

    await page.getByRole('button', { name: /Documentation Explorer/ }).click();
    await page.locator('.graphiql-doc-explorer').getByText('Query', { exact: true }).first().waitFor();
    expect(complaints).toEqual([]);
  });
});
