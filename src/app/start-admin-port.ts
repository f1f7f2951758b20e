import type { FormattedExecutionResult } from 'graphql';
import type { AdminDependencies } from '../admin/admin-dependencies.ts';
import { type Admin, startAdmin } from '../admin/admin.ts';
import { DemoTraffic, type SendOperation } from '../admin/demo/demo-traffic.ts';
import { signToken } from '../gateway/auth/sign-token.ts';
import { nameOf } from '../upstream/upstream.ts';
import { demoCaller } from './project/config.ts';
import type { Project } from './project/project.ts';
import type { Settings } from './settings.ts';
import type { Shutdown } from './shutdown.ts';

export async function startAdminPort(
  project: Project,
  settings: Settings,
  dependencies: Omit<AdminDependencies, 'demoTraffic'>,
  shutdown: Shutdown,
): Promise<Admin> {
  const visit = project.config.demo?.traffic;
  const send = demoSender(project, settings, () => dependencies.gateway()!.url);
  const demoTraffic =
    visit && isFullySandboxed(project, settings)
      ? new DemoTraffic(dependencies.runtime, () => visit(send))
      : undefined;
  dependencies.runtime.events.on('replica.stopping', () => demoTraffic?.stop());

  const admin = await startAdmin(settings.admin, { ...dependencies, demoTraffic });
  shutdown.defer(() => admin.close());
  return admin;
}

/** Demo traffic places orders, so nothing that it can reach may be real. */
function isFullySandboxed({ upstreams }: Project, { gateway, database, standIns }: Settings): boolean {
  const sandboxed = upstreams.every((upstream) => standIns.some(({ name }) => name === nameOf(upstream)));
  return sandboxed && !database?.url && !gateway.production && gateway.tokens.secret !== undefined;
}

function demoSender({ config }: Project, { gateway }: Settings, url: () => string): SendOperation {
  return async (query, { variables, as: id } = {}) => {
    const token = await signToken(gateway.tokens, id ? { id } : demoCaller(config));
    const headers = { 'content-type': 'application/json', authorization: `Bearer ${token}` };
    const response = await fetch(url(), {
      method: 'POST',
      headers,
      body: JSON.stringify({ query, variables }),
    });
    return (await response.json()) as FormattedExecutionResult;
  };
}
