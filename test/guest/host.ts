// A service that runs Breakwater beside its own libraries, and prints what it saw. It never calls process.exit.
import { once } from 'node:events';
import { Agent, createServer } from 'node:http';
import { registerHooks } from 'node:module';
import type { AddressInfo } from 'node:net';

const loaded = new Set<string>();
registerHooks({ load: (url, context, next) => (loaded.add(url), next(url, context)) });

const [orm, postgresql, { default: pg }, undici, prometheus, { z }] = await Promise.all([
  import('@mikro-orm/core'),
  import('@mikro-orm/postgresql'),
  import('pg'),
  import('undici'),
  import('prom-client'),
  import('zod'),
]);

/** Everything of the host's that a library could change, by name. */
function survey(): Map<string, unknown> {
  const found = new Map<string, unknown>();
  const note = (name: string, object: object) => {
    for (const key of Reflect.ownKeys(object)) {
      const { value, get } = Object.getOwnPropertyDescriptor(object, key) as Record<string, unknown>;
      found.set(`${name}.${String(key)}`, get ?? value);
    }
  };
  const builtIn = { Agent, Error, Promise, Date, BigInt, Object, Array, JSON };
  for (const library of [orm, postgresql, pg, undici, builtIn])
    for (const [name, value] of Object.entries(library)) {
      if (typeof value !== 'function') continue;
      note(name, value);
      if (value.prototype) note(`${name}.prototype`, value.prototype);
    }
  note('pg.defaults', pg.defaults);
  note('env', { ...process.env });
  for (const oid of Object.values(pg.types.builtins)) found.set(`parser ${oid}`, pg.types.getTypeParser(oid));
  for (const event of process.eventNames()) found.set(`on ${String(event)}`, process.listenerCount(event));
  // MikroORM keeps these two for itself, whoever starts it.
  for (const name of ['EntityMetadata.counter', 'env.MIKRO_ORM_COLORS']) found.delete(name);
  return found
    .set('fetch', globalThis.fetch)
    .set('dispatcher', undici.getGlobalDispatcher())
    .set('metrics', prometheus.register.getMetricsAsArray().length)
    .set('tracing', Reflect.get(globalThis, Symbol.for('opentelemetry.js.api.1')));
}
const before = survey();
const changes = () =>
  [...survey()].flatMap(([name, value]) => (Object.is(before.get(name), value) ? [] : name));
const ports = () => process.getActiveResourcesInfo().filter((kind) => kind === 'TCPServerWrap').length;

const { BreakwaterError, createBreakwater, defineEntity, p, read, upstream, workflow } =
  await import('../../src/index.ts');
const server = createServer((_, response) => response.setHeader('content-type', 'application/json').end('7'));
await once(server.listen(0, '127.0.0.1'), 'listening');
const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

const prices = upstream('prices', { url, operations: { current: read('GET /', { returns: z.number() }) } });
const Note = defineEntity({ name: 'Note', properties: { id: p.integer().primary(), at: p.datetime() } });
const sale = workflow('sale', async (run) => {
  await run.transaction('note', { run: (tx) => void tx.create(Note, { id: 1, at: new Date() }) });
  return run.step('price', () => prices.current());
});
const careless = workflow('careless', async (run) => {
  const refuse = () => Promise.reject(new BreakwaterError('REFUSED', 'No.'));
  // oxlint-disable-next-line typescript/no-misused-promises -- the mistake that is being tested
  ['pay'].forEach(async (name) => await run.step(name, refuse));
  await run.sleep('later', 50);
});
const definitions = [prices, Note, sale, careless];
const parked = Promise.withResolvers<string>();
const log = ({ level, msg }: { level: string; msg: string }) => level === 'error' && parked.resolve(msg);

const environment = { ...process.env, JWT_SECRET: '', ADMIN_PORT: new URL(url).port };
const failure = await createBreakwater({ definitions, environment, admin: true, log }).catch(String);
const afterFailure = changes();

const first = await createBreakwater({ definitions, log });
const second = await createBreakwater({ definitions, log });
const whileRunning = changes();
const openPorts = ports();
const { result } = await sale.start(first.db, undefined);
await careless.start(first.db, undefined);
const logged = await parked.promise;
await first.stop();
const withSecond = changes();
await Promise.all([second.stop(), second.stop()]);

const again = await createBreakwater({ definitions, log });
const price = await again.run(() => prices.current());
await again.stop();
const afterStop = await again.run(async () => prices.current()).catch(String);
server.close();

const unwanted = /src\/gateway\/|node_modules\/(graphql|@graphql|@apollo|ws\/|@electric-sql|jose)/;
const seen = { failure, afterFailure, whileRunning, openPorts, result, logged, withSecond, price, afterStop };
console.log(
  JSON.stringify({ ...seen, atEnd: changes(), loaded: [...loaded].filter((each) => unwanted.test(each)) }),
);
