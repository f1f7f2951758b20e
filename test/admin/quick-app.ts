import { type Application, type ApplicationOptions, startApplication } from '../../src/app/application.ts';
import { loadProject } from '../../src/app/project/project.ts';
import { JWT_SECRET } from '../support/graphql-client.ts';
import { createTestDatabase } from '../support/postgres.ts';
import { type Environment, ROOT } from '../support/replica.ts';

/** With its workers off, and on the shared PostgreSQL where there is one: the embedded database takes seconds to start. */
export async function startQuickApp(
  environment: Environment,
  options: Partial<ApplicationOptions> = {},
  root = ROOT,
): Promise<Application> {
  const database = process.env.TEST_DATABASE_URL ? await createTestDatabase() : undefined;
  try {
    const app = await startApplication(await loadProject(root), {
      throwaway: true,
      workers: false,
      ...options,
      environment: {
        NODE_ENV: 'test',
        JWT_SECRET,
        PORT: '0',
        LOG_LEVEL: 'silent',
        DATABASE_URL: database?.url,
        ...environment,
      },
    });
    return { ...app, stop: () => app.stop().finally(() => database?.drop()) };
  } catch (error) {
    await database?.drop();
    throw error;
  }
}
