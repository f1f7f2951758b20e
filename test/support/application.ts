import { type ApplicationOptions, startApplication } from '../../src/app/application.ts';
import { loadProject } from '../../src/app/project/project.ts';
import { JWT_SECRET } from './graphql-client.ts';
import { type Environment, ROOT } from './replica.ts';

/** The reference application in this process, on the sandbox, and without DATABASE_URL on a database in memory. */
export async function startReferenceApp(
  environment: Environment = {},
  options: Partial<ApplicationOptions> = {},
) {
  return startApplication(await loadProject(ROOT, { DATA_DIR: environment.DATA_DIR }), {
    throwaway: true,
    ...options,
    environment: { NODE_ENV: 'test', JWT_SECRET, PORT: '0', LOG_LEVEL: 'silent', ...environment },
  });
}
