import { resolve } from 'node:path';
import { MikroORM } from '@mikro-orm/postgresql';
import type { Environment } from '../../core/settings/settings-reader.ts';
import { StartupError } from '../../core/startup-error.ts';
import { kyselyDialect } from '../../database/connections/kysely-dialect.ts';
import { resolveTimeouts } from '../../database/timeouts.ts';
import { resolveRetryPolicy } from '../../database/writes/retry-policy.ts';
import { AllowList } from '../../gateway/execution/allow-list.ts';
import { resolveLimits } from '../../gateway/limits/limits.ts';
import { describeUpstream, type UpstreamDescription } from '../../upstream/describe-upstream.ts';
import { isEntity } from '../definitions.ts';
import { loadProject, type Project } from '../project/project.ts';
import { readSettings } from '../settings.ts';

/** Finds all that would stop a start and can be known without a connection, and throws it as one error. */
export async function checkProject(root: string, environment: Environment): Promise<UpstreamDescription[]> {
  const project = await loadProject(root, environment);
  const gateway = project.gateway ?? {};
  const database = project.database || {};
  const settings = readSettings(project);
  const checks = [
    () => settings,
    () => resolveLimits(gateway.limits),
    () => gateway.allowList !== undefined && AllowList.read(resolve(root, gateway.allowList)),
    () => resolveTimeouts(database.timeouts),
    () => resolveRetryPolicy(database.retry),
    () => discoverEntities(project),
    ...project.migrations.map((migration) => () => migration.load()),
  ];
  const results = await Promise.allSettled(checks.map(async (check) => check()));
  const problems = results.flatMap((result) =>
    result.status === 'rejected' ? problemsIn(result.reason as Error) : [],
  );
  if (problems.length > 0) throw new StartupError('The project would not start:', problems);
  return (await settings).upstreams.map(describeUpstream);
}

function discoverEntities({ database, definitions }: Project): MikroORM {
  return new MikroORM({
    ...(database && database.orm),
    entities: definitions.filter(isEntity),
    dbName: 'unused',
    driverOptions: kyselyDialect(() => Promise.reject(new Error('A check opens no connection.'))),
    discovery: { warnWhenNoEntities: false },
  });
}

function problemsIn(error: Error): readonly string[] {
  return error instanceof StartupError && error.problems.length > 0 ? error.problems : [error.message];
}
