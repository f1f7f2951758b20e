import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { afterAll, beforeAll } from '@jest/globals';
import { type Application, startApplication } from '../../src/app/application.ts';
import { loadProject, type Project } from '../../src/app/project/project.ts';
import { workflow } from '../../src/durable/workflows/definitions/workflow.ts';
import { JWT_SECRET } from '../support/graphql-client.ts';
import { createTestDatabase, type TestDatabase } from '../support/postgres.ts';
import { ROOT, runCommand } from '../support/replica.ts';
import { until } from '../support/until.ts';
import { act, askAdmin } from './admin-http.ts';
import { captureLogs } from './troubled-app.ts';

export const ADMIN_TOKEN = 'an-admin-token-for-tests-long-enough';
const SIGNED = { authorization: `Bearer ${ADMIN_TOKEN}` };

export type Desk = ReturnType<typeof useDesk>;

/** Only the second replica has it. */
export const rare = workflow('rare', (run) => run.sleep('long', '3d'), { version: 2 });

const twoReplicas = async (desk: Project) => [desk, { ...desk, definitions: [...desk.definitions, rare] }];

/** A replica for each of the `projects` on one database, and the services that they call. */
export function useDesk({
  projects = twoReplicas,
  environment: more = async (_databaseUrl: string) => ({}),
} = {}) {
  const replicas: Application[] = [];
  const logTo = captureLogs();
  /** By the start of a path. A status, a dropped connection, or something to wait for. */
  const faults = new Map<string, number | 'drop' | (() => Promise<unknown>)>();
  const requests: string[] = [];
  const services = createServer((request, response) => {
    const path = decodeURIComponent(request.url!);
    const [, fault] = [...faults].find(([start]) => path.startsWith(start)) ?? [];
    requests.push(path);
    if (fault === 'drop') return void request.socket.destroy();
    response.writeHead(typeof fault === 'number' ? fault : 200, { 'content-type': 'application/json' });
    void Promise.resolve(typeof fault === 'function' && fault()).then(() => response.end('{}'));
  });
  let database: TestDatabase;

  beforeAll(async () => {
    await once(services.listen(0, '127.0.0.1'), 'listening');
    database = await createTestDatabase();
    const url = `http://127.0.0.1:${(services.address() as AddressInfo).port}`;
    const project = await loadProject(join(ROOT, 'test/admin/desk-project'));
    const environment = {
      NODE_ENV: 'test',
      JWT_SECRET,
      ADMIN_TOKEN,
      PORT: '0',
      SHUTDOWN_DELAY_MS: '0',
      DATABASE_URL: database.url,
      CARRIER_URL: `depot=${url}`,
      BANK_URL: `main=${url}/main,spare=${url}/spare`,
      ...(await more(database.url)),
    };
    for (const each of await projects(project))
      replicas.push(await startApplication(each, { environment, logTo, throwaway: true }));
  });
  afterAll(async () => {
    services.close().closeAllConnections();
    await Promise.all(replicas.map((replica) => replica.stop()));
    await database.drop();
  });

  const parse = ({ status, body }: { status: number; body: string }) => ({
    ...JSON.parse(body),
    code: status,
  });
  const read = async (name: string, query: Record<string, any> = {}, at = 0) =>
    parse(await askAdmin(replicas[at]!.admin.url, `/api/${name}?${new URLSearchParams(query)}`, SIGNED));
  return {
    replicas,
    faults,
    logs: logTo.lines,
    read,
    sql: (text: string, parameters?: unknown[]) => database.sql(text, parameters),
    sent: (path: string) => requests.filter((each) => each === path).length,
    act: async (action: string, input: object, at = 0) =>
      parse(await act(replicas[at]!.admin.url, action, input, SIGNED)),
    command: (...args: string[]) =>
      runCommand(['admin', '--url', replicas[0]!.admin.url, ...args], { ADMIN_TOKEN }),
    start(flow: any, id: string, input?: unknown, view?: object) {
      const [{ db }] = replicas as [Application];
      return replicas[0]!.run<Promise<any>>(() => flow.start(view ? db.with(view) : db, input, { id }));
    },
    enqueue(job: any, payloads: unknown[], view?: object): Promise<string[]> {
      const [{ db }] = replicas as [Application];
      return replicas[0]!.run(() =>
        (view ? db.with(view) : db).unitOfWork((tx) => payloads.map((each) => job.enqueue(tx, each))),
      );
    },
    /** The run, once it is as `wanted`. */
    once: (id: string, wanted: (run: any) => unknown): Promise<any> =>
      until(() => read('run', { id }).then((run) => run.code === 200 && !run.running && wanted(run) && run)),
    webhook: (event: object, name = 'approvals') =>
      fetch(new URL(`/webhooks/${name}`, replicas[0]!.gateway.url), {
        method: 'POST',
        headers: { 'content-type': 'application/json' },
        body: JSON.stringify(event),
      }),
  };
}

export const isParked = ({ status }: any) => status === 'parked';
export const isAt = (step: string) => (run: any) => run.step === step && run.resting;
