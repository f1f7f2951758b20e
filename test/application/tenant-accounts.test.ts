import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { asTenant } from 'breakwater';
import { breakwaterPlugin } from 'breakwater/apollo';
import { TestApp } from '../../src/app/testing/test-app.ts';
import { startApplication } from '../../src/app/application.ts';
import { loadProject } from '../../src/app/project/project.ts';
import { launchBrowser } from '../admin/browser.ts';
import { openConsole } from '../admin/operator-page.ts';
import { JWT_SECRET } from '../support/graphql-client.ts';
import { describeWithProgram } from '../support/programs.ts';
import { json, serve } from '../upstream/stage.ts';
import { lab, results } from './accounts-project/datasources/lab.ts';
import { resultsStandIn } from './accounts-project/sandbox/results.ts';

// Apollo Server requires lru-cache, and jest can't load one module by `require` and `import` in the same step.
const { ApolloServer } = await import('@apollo/server');

const REVOKED = '<b>revoked</b>';
const serveLab = async () =>
  (
    await serve((response, { headers: { authorization: name } }) =>
      json(response, { name }, name === REVOKED ? 401 : 200),
    )
  ).url;

async function startClinics() {
  const project = await loadProject(join(import.meta.dirname, 'accounts-project'));
  const environment = {
    NODE_ENV: 'test',
    JWT_SECRET,
    PORT: '0',
    LOG_LEVEL: 'silent',
    SHUTDOWN_DELAY_MS: '0',
    LAB_URL: await serveLab(),
  };
  const application = await startApplication(project, { environment, throwaway: true });
  const app = new TestApp(application);
  const ask = (id: string) => app.request('{ account }', { as: { id } });
  return Object.assign(app, { ask, adminUrl: application.admin.url });
}

test("requests and subscriptions call as their context's tenant, and no metric names one", async () => {
  await using app = await startClinics();
  const answers = await Promise.all(['north', 'south', REVOKED].map(app.ask));
  expect(answers.map(({ data, code }) => code ?? data.account)).toEqual([
    'north',
    'south',
    'UPSTREAM_UNAVAILABLE',
  ]);
  const events = [];
  for await (const { data } of app.subscribe('subscription { accounts }', { as: { id: 'south' } }))
    events.push(data.accounts);
  expect(events).toEqual(['south south']);

  const metrics = await (await fetch(`${app.adminUrl}/metrics`)).text();
  expect(metrics).toMatch(/^breakwater_upstream_tenants_in_trouble\{.*\} 1$/m);
  expect(metrics).not.toMatch(/north|revoked|^breakwater_upstream_denials_total\{.*\} 1/m);
});

test("a stand-in gets the events of every tenant's endpoint", async () => {
  await using app = await startClinics();
  const send = (tenant: string) =>
    app.run(() => asTenant(app.db.with({ tenant }), () => results.send({ body: { tenant } })));
  await send('north');
  await expect(send('not a host')).rejects.toThrow(/is not a URL/);
  expect(app.sandbox.state(resultsStandIn).bodies).toEqual([{ tenant: 'north' }]);
});

test("in an Apollo Server, a call belongs to the tenant of the context's db", async () => {
  const breakwater = await breakwaterPlugin({ upstreams: [lab], environment: { LAB_URL: await serveLab() } });
  const server = new ApolloServer({
    typeDefs: 'type Query { account: String }',
    rootValue: { account: async () => ((await lab.account()) as any).name },
    plugins: [breakwater],
    stopOnTerminationSignals: false,
  });
  const ask = async (db: unknown) =>
    ((await server.executeOperation({ query: '{ account }' }, { contextValue: { db } })).body as any)
      .singleResult;
  const [north, south, nobody] = await Promise.all(
    [breakwater.db.with({ tenant: 'north' }), breakwater.db.with({ tenant: 'south' }), {}].map(ask),
  ).finally(() => server.stop());
  expect([north.data.account, south.data.account]).toEqual(['north', 'south']);
  expect(nobody.errors[0].message).toMatch(/has no tenant/);
});

describeWithProgram('chromium', 'chromium', 'the console', (chromium) => {
  test('names the tenant in trouble', async () => {
    await using app = await startClinics();
    await Promise.all(['north', REVOKED].map(app.ask));
    await using browser = await launchBrowser(chromium);
    const complaints: string[] = [];
    const { sees, expectTidy } = await openConsole(browser, app.adminUrl, 390, complaints);
    await sees('lab is troubled for some tenants');
    await sees(`${REVOKED}: its credentials were rejected`, '.upstream');
    await expectTidy();
    expect(complaints).toEqual([]);
  });
});
