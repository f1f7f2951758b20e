// These tests run as part of install.test.ts, so that Breakwater is built and packed only once.
import { cpSync } from 'node:fs';
import { basename, join } from 'node:path';
import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from '@jest/globals';
import pg from 'pg';
import { freePort } from '../support/free-port.ts';
import { graphqlClient } from '../support/graphql-client.ts';
import { run, succeeds } from '../support/linked-project.ts';
import { createTestDatabase, describeOnPostgres, type TestDatabase } from '../support/postgres.ts';
import { ROOT } from '../support/replica.ts';
import { until } from '../support/until.ts';
import { json, serve } from '../upstream/stage.ts';
import { EXAMPLE, exampleStages, writeFiles } from './example-stages.ts';
import { environment, npm, startProgram } from './user-shell.ts';

const REFUNDS_WEBHOOK_SECRET = 'a-secret-for-trying-it-out';
const OVER_THE_LIMIT = 100_001;
const CLEAN_EXIT = { code: 0, signal: null };

/** Installs the example as its README says. Each stage goes in a folder below it, and finds the same packages. */
export async function installExample(folder: string, tarball: string) {
  for (const name of ['package.json', '.npmrc', 'provider.ts'])
    cpSync(join(EXAMPLE, name), join(folder, name));
  cpSync(tarball, join(folder, basename(tarball)));
  for (const [stage, files] of exampleStages().entries()) writeFiles(join(folder, `stage-${stage}`), files);
  await npm(folder, 'install');
}

export function describeExample(folder: string) {
  test("each stage of the example type-checks against the tarball's declarations", async () => {
    cpSync(join(ROOT, 'templates/project/tsconfig.json.template'), join(folder, 'tsconfig.json'));
    const tsc = join(ROOT, 'node_modules/typescript/bin/tsc');
    expect(await succeeds(run(process.execPath, [tsc], folder, environment))).toBe('');
  });

  describeOnPostgres('the example service, installed from the tarball', () => {
    const node = join(folder, 'node_modules/.bin/node');
    let [port, providerUrl] = [0, ''];
    let provider: Awaited<ReturnType<typeof startProgram>>;
    let database: TestDatabase;

    beforeAll(async () => {
      [port, providerUrl] = [await freePort(), `http://127.0.0.1:${await freePort()}`];
      const settings = { PORT: port, PAYMENTS_URL: providerUrl, REFUNDS_WEBHOOK_SECRET };
      provider = await startProgram('npm', ['run', 'provider'], folder, settings, /The provider is at/);
    });
    afterAll(() => provider?.stop());
    beforeEach(async () => void (database = await createTestDatabase()));
    afterEach(() => database.drop());

    function startStage(stage: number, PAYMENTS_URL = providerUrl) {
      const settings = { PORT: port, DATABASE_URL: database.url, PAYMENTS_URL, REFUNDS_WEBHOOK_SECRET };
      return startProgram(
        node,
        ['src/server.ts'],
        join(folder, `stage-${stage}`),
        settings,
        /Donations are at/,
      );
    }

    /** Passes calls on to the provider. `answers` decides, after each charge, whether the service hears of it. */
    function relay(answers: (charge: { cents: number }) => unknown) {
      return serve(async (response, { method, url, headers, body }) => {
        const passed = Object.entries(headers).filter(([name]) =>
          /^(content-type|idempotency-key)$/.test(name),
        );
        const request = { method, headers: passed as [string, string][], ...(body && { body }) };
        const answer = await fetch(providerUrl + url, request);
        const value = await answer.json();
        if (method === 'GET' || (await answers(JSON.parse(body)))) json(response, value, answer.status);
        else response.destroy();
      });
    }

    const ask = (query: string) => graphqlClient(`http://127.0.0.1:${port}/graphql`)(query);
    const donate = async (cents: number): Promise<string> =>
      (await ask(`mutation { donate(cents: ${cents}) }`)).data.donate;
    const statusOf = async (id: string) =>
      (await database.sql('select status from donations where id = $1', [id]))[0].status;
    const becomes = (id: string, status: string) => until(async () => (await statusOf(id)) === status);
    const refund = async (id: string) =>
      (await fetch(`${providerUrl}/charges/${id}/refund`, { method: 'POST' })).status;
    async function timesCharged(id: string) {
      const charges = (await (await fetch(`${providerUrl}/charges`)).json()) as { reference: string }[];
      return charges.filter(({ reference }) => reference === id).length;
    }

    async function paysAndDeclines() {
      const [paid, declined] = [await donate(500), await donate(OVER_THE_LIMIT)];
      await Promise.all([becomes(paid, 'paid'), becomes(declined, 'declined')]);
      expect((await ask('{ donations { id cents status } }')).data.donations).toContainEqual({
        id: paid,
        cents: 500,
        status: 'paid',
      });
      expect([await timesCharged(paid), await timesCharged(declined)]).toEqual([1, 0]);
      return paid;
    }

    test('before the first step, it takes donations without Breakwater', async () => {
      await using service = await startStage(0);
      await paysAndDeclines();
      expect(await service.stop()).toEqual(CLEAN_EXIT);
    });

    test('with the upstream, a charge whose answer is lost is sent again and made once', async () => {
      let charges = 0;
      const losesFirstAnswer = await relay(() => (charges += 1) > 1);
      await using service = await startStage(1, losesFirstAnswer.url);
      const id = await donate(700);
      expect([await statusOf(id), charges, await timesCharged(id)]).toEqual(['paid', 2, 1]);
      await paysAndDeclines();
      expect(await service.stop()).toEqual(CLEAN_EXIT);
    });

    test('with the workflow, a donation whose commit fails is never charged', async () => {
      const calls = await relay(() => true);
      await using service = await startStage(2, calls.url);
      // A deferred constraint fails the second donation at its commit, after within() has returned.
      await database.sql('alter table donations add unique (cents) deferrable initially deferred');
      await becomes(await donate(700), 'paid');
      expect(await donate(700)).toBeNull();
      await paysAndDeclines();
      expect(await service.stop()).toEqual(CLEAN_EXIT);
      expect(calls.seen).toHaveLength(3);
      expect(await database.sql("select from breakwater.run where name = 'collect'")).toHaveLength(3);
    });

    test('killed between a charge and its record, it finishes after a restart and charges once', async () => {
      const [locked, killed] = [Promise.withResolvers(), Promise.withResolvers()];
      const holdsAnswers = await relay(({ cents }) => (cents === 1 ? locked.promise : killed.promise));
      await using first = await startStage(2, holdsAnswers.url);
      const ids = [await donate(1), await donate(2), await donate(3)] as const;
      const [recording, unanswered, refunded] = ids;
      for (const id of ids) await until(() => timesCharged(id));

      // One run hears of its charge, and is held inside the step that records it. The others hear nothing.
      const locker = new pg.Client(database.url);
      await locker.connect();
      await locker.query('begin');
      await locker.query('select from donations where id = $1 for update', [recording]);
      locked.resolve(true);
      const waiting = `select from pg_stat_activity
        where datname = current_database() and wait_event_type = 'Lock' and query like 'update "donations"%'`;
      await until(async () => (await database.sql(waiting)).length > 0);
      expect(await first.stop('SIGKILL')).toEqual({ code: null, signal: 'SIGKILL' });
      killed.resolve(false);
      await locker.end();
      expect(await Promise.all(ids.map(statusOf))).toEqual(['pending', 'pending', 'pending']);

      // The restart is also the deployment of step 3, so a refund can arrive before its charge is recorded.
      await using second = await startStage(3, holdsAnswers.url);
      expect(await refund(refunded)).toBe(200);
      const finished = "select from breakwater.run where name = 'collect' and status = 'done'";
      await until(async () => (await database.sql(finished)).length === ids.length);
      await becomes(refunded, 'refunded');
      expect([await statusOf(recording), await statusOf(unanswered)]).toEqual(['paid', 'paid']);
      expect(await Promise.all(ids.map(timesCharged))).toEqual([1, 1, 1]);
      expect(await second.stop()).toEqual(CLEAN_EXIT);
    });

    test('with the webhook, a signed refund is handled once and an unsigned one is refused', async () => {
      await using _ = await startStage(3);
      const [id, other] = [await paysAndDeclines(), await paysAndDeclines()];
      await database.sql(`
        create table changes (id uuid);
        create rule record_change as on update to donations do also insert into changes values (new.id)`);
      const unsigned = await fetch(`http://127.0.0.1:${port}/webhooks/refunds`, {
        method: 'POST',
        headers: { 'content-type': 'application/json' },
        body: JSON.stringify({ reference: other }),
      });
      expect([unsigned.status, await refund(id), await refund(id)]).toEqual([401, 200, 200]);
      await becomes(id, 'refunded');
      const unhandled = "select from breakwater.run where name like '%refunds' and status = 'pending'";
      await until(async () => (await database.sql(unhandled)).length === 0);
      expect(await database.sql('select id from changes')).toEqual([{ id }]);
    });

    test('at SIGTERM it waits for a charge in flight and exits by itself, and the next start finishes', async () => {
      const draining = Promise.withResolvers();
      const holdsAnswer = await relay(() => draining.promise);
      await using first = await startStage(3, holdsAnswer.url);
      const id = await donate(900);
      await until(() => timesCharged(id));
      const exit = first.stop();
      await until(() => first.output.includes('replica.stopping'));
      draining.resolve(true);
      expect(await exit).toEqual(CLEAN_EXIT);
      expect(first.output).not.toMatch(/"level":"(warn|error)"|Warning/);

      await using _ = await startStage(3, holdsAnswer.url);
      await becomes(id, 'paid');
      // The answer was stored before the exit, so nothing had to be looked up or sent again.
      expect(holdsAnswer.seen).toHaveLength(1);
    });
  });
}
