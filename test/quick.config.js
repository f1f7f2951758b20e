// `npm run test:quick`: for each layer of src/, the few files that cover the most of it in the least time.
// A file may be listed if it takes about five seconds or less on a quiet machine. The whole list must stay under a minute on two cores.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import allTests from '../jest.config.js';

const FILES_BY_LAYER = {
  cli: ['commands/token'],
  app: ['library/apollo-plugin'],
  admin: ['admin/truth', 'admin/access'],
  gateway: [
    'gateway/http',
    'gateway/auth',
    'gateway/errors',
    'gateway/limits',
    'gateway/clients',
    'gateway/federation',
  ],
  durable: [
    'durable/recovery-points',
    'durable/lost-commits',
    'durable/tasks',
    'durable/workflow-mistakes',
    'durable/keyed-requests',
  ],
  fleet: ['fleet/shares'],
  importers: ['openapi/mapping', 'tables/json-scalar'],
  database: [
    'database/contract',
    'database/sharing',
    'database/orm-adapter',
    'database/failed-batches',
    'database/tenant-models',
  ],
  upstream: ['upstream/writes', 'upstream/faults', 'upstream/sharing', 'upstream/wire'],
  resilience: ['resilience/breaker', 'resilience/limiter', 'resilience/limits'],
  sandbox: ['sandbox/reference-stand-ins'],
  simulation: ['simulation/world'],
  signatures: ['durable/webhook-senders'],
  observe: ['observe/metrics'],
  core: ['core/exact-json', 'core/settings-reader'],
};
const FILES_OF_DOCS = ['docs/links', 'docs/paths'];

const root = join(import.meta.dirname, '..');
const files = [...Object.values(FILES_BY_LAYER).flat(), ...FILES_OF_DOCS].map(
  (name) => `test/${name}.test.ts`,
);
const layers = readdirSync(join(root, 'src'), { withFileTypes: true }).filter((entry) => entry.isDirectory());

// Jest says nothing of a pattern that matches no file, so a renamed test would drop out of the tier unnoticed.
const problems = [
  ...files.filter((file) => !existsSync(join(root, file))).map((file) => `${file} does not exist.`),
  ...layers.filter(({ name }) => !FILES_BY_LAYER[name]?.length).map(({ name }) => `src/${name} has no test.`),
];
if (problems.length > 0) throw new Error(`Update the list in test/quick.config.js: ${problems.join(' ')}`);

export default { ...allTests, rootDir: '..', testMatch: files.map((file) => `**/${file}`) };
