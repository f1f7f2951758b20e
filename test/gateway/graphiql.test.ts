import { expect, test } from '@jest/globals';
import { launchBrowser } from '../admin/browser.ts';
import { tokenFor } from '../support/graphql-client.ts';
import { describeWithProgram } from '../support/programs.ts';
import { serve } from './support/serve.ts';

describeWithProgram('chromium', 'chromium', 'GraphiQL', (chromium) => {
  test('runs the first example with the demo token, and asks no other origin for anything', async () => {
    await using gateway = await serve({
      sdl: 'type Query { greeting: String }',
      resolvers: { Query: { greeting: (_: unknown, __: unknown, { caller }: any) => `Hello, ${caller.id}` } },
      options: { examples: ['# </script>\nquery Greet { greeting }'] },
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
    await page.getByRole('button', { name: /Documentation Explorer/ }).click();
    await page.locator('.graphiql-doc-explorer').getByText('Query', { exact: true }).first().waitFor();
    expect(complaints).toEqual([]);
  });
});
