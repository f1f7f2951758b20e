// Runs under releases 0.1.0 and 0.2.0, and under this one.
import { startSandbox, type Sandbox } from 'breakwater';
import { SignJWT } from 'jose';
import { identityStandIn } from '../../../sandbox/identity.ts';
import { notificationsStandIn } from '../../../sandbox/notifications.ts';
import { paymentsStandIn } from '../../../sandbox/payments.ts';
import { pointsStandIn } from '../../../sandbox/points.ts';
import { startApplication } from '../../../src/app/application.ts';
import { importModules, listModules, readSchemaFiles } from '../../../src/app/project/project-files.ts';
import { isDefinition } from '../../../src/durable/definition.ts';
import { loadProject, type Project } from '../../../src/app/project/project.ts';
import { buildSchema } from '../../../src/gateway/schema/build-schema.ts';
import { graphqlClient, JWT_SECRET } from '../../support/graphql-client.ts';
import { ROOT } from '../../support/replica.ts';
import { borrow, lend, lend2, remind, schedules, typeDefs } from './library.ts';
import { partner, partnerStandIn } from './partner.ts';

export const startStandIns = () =>
  startSandbox([identityStandIn, pointsStandIn, paymentsStandIn, notificationsStandIn, partnerStandIn]);

/** The shop and the library as one project. `shop` replaces the checkout. */
export function loadBoth(shop?: typeof import('./checkout.ts')) {
  return loadShopWith(
    { typeDefs, mutations: { borrow }, definitions: [lend, lend2, remind, ...schedules] },
    shop,
  );
}

export async function loadShopWith(
  more: { typeDefs: string; mutations: object; definitions: Project['definitions'] },
  shop?: typeof import('./checkout.ts'),
): Promise<Project> {
  const project = await loadProject(ROOT);
  const resolvers = (await importModules(ROOT, listModules(ROOT, 'resolvers/*')))
    .map(({ name, exports }) => ({ name, resolvers: exports.resolvers as any }))
    .filter(({ resolvers }) => resolvers)
    .map(({ name, resolvers }) => {
      const own = resolvers.Mutation;
      const replaced = {
        Mutation: { ...own, ...more.mutations, placeOrder: shop?.placeOrder ?? own?.placeOrder },
      };
      return { name, resolvers: { ...resolvers, ...(own?.placeOrder && replaced) } };
    });
  const definitions = project.definitions.map((each) =>
    shop && isDefinition(each) && each.name === 'checkout' ? shop.checkout : each,
  );
  return {
    ...project,
    schema: buildSchema([...(await readSchemaFiles(ROOT)), { name: 'more', text: more.typeDefs }], resolvers),
    definitions: [...definitions, partner, ...more.definitions],
    demo: undefined,
    gateway: {
      caller: ({ sub, tenant, desk }) => ({ id: sub, scopes: ['admin'], tenant, desk }),
      context: ({ db, caller }: any) => ({
        db: caller.tenant ? db.with({ settings: { 'app.tenant': caller.tenant } }) : db,
      }),
    },
  };
}

export interface Request {
  query: string;
  caller: string;
  tenant?: string;
  /** A field of the caller's that chooses no `db`. */
  desk?: string;
  headers: Record<string, string>;
}

export async function startBoth(project: Project, sandbox: Sandbox, given: Record<string, string>) {
  // Providers are stored by name.
  const urls = Object.entries(sandbox.environment)
    .filter(([variable]) => variable.endsWith('_URL'))
    .map(([variable, list]) => [
      variable,
      list
        .split(',')
        .map((url, index) => `p${index + 1}=${url}`)
        .join(),
    ]);
  const environment = {
    NODE_ENV: 'test',
    JWT_SECRET,
    PORT: '0',
    LOG_LEVEL: 'silent',
    SHUTDOWN_DELAY_MS: '0',
  };
  const app = await startApplication(project, {
    workers: false,
    dataFolder: given.DATA_DIR,
    environment: { ...environment, ...Object.fromEntries(urls), ...given },
  });
  async function send({ query, caller, tenant, desk, headers }: Request) {
    const token = await new SignJWT({ tenant, desk })
      .setProtectedHeader({ alg: 'HS256' })
      .setSubject(caller)
      .setExpirationTime('1h')
      .sign(new TextEncoder().encode(JWT_SECRET));
    return graphqlClient(app.gateway.url, token)(query, undefined, headers);
  }
  return { ...app, durable: app.durable!, send };
}
