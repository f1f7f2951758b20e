import { randomUUID } from 'node:crypto';
import { expect, it } from '@jest/globals';
import { task } from 'breakwater';
import { createRuntime } from '../../src/core/runtime.ts';
import { createScope, runInScope } from '../../src/core/scope.ts';
import { SettingsReader } from '../../src/core/settings/settings-reader.ts';
import { readDurableSettings } from '../../src/durable/durable-settings.ts';
import { Durable } from '../../src/durable/durable.ts';
import type { Task } from '../../src/durable/tasks/task.ts';
import { createTestDatabase, describeOnPostgres } from '../support/postgres.ts';
import { sql } from '../support/sql.ts';
import { connect } from './engine.ts';

const note = task('note', { retry: { attempts: 1 }, run: () => {} });

async function enqueueAndRun(url: string, tasks: Task[], mayMigrate = true) {
  const [runtime, database] = [createRuntime(), await connect(url, mayMigrate)];
  try {
    const durable = await Durable.open(runtime, database, readDurableSettings(new SettingsReader({}), tasks));
    await runInScope(createScope(runtime), () => database.db.unitOfWork((tx) => note.enqueue(tx)));
    const ran = await durable.runTasks();
    await durable.runSchedule('breakwater.clean-up');
    await durable.stop();
    return ran;
  } finally {
    await database.close();
  }
}

describeOnPostgres('starting', () => {
  it('works for several replicas at once on an empty database', async () => {
    const database = await createTestDatabase();
    const ran = await Promise.all([1, 2, 3].map(() => enqueueAndRun(database.url, [note])));
    expect(ran.reduce((sum, count) => sum + count)).toBe(3);
    await database.drop();
  });

  it('needs no right to change the schema once that is migrated, even for a new task', async () => {
    const database = await createTestDatabase();
    const role = `role_${randomUUID().slice(0, 8)}`;
    const url = Object.assign(new URL(database.url), { username: role, password: role }).href;
    await database.sql(`create role ${role} login password '${role}'`);
    await expect(enqueueAndRun(url, [note], false)).rejects.toThrow(/migration/);

    await enqueueAndRun(database.url, [note]);
    await database.sql(`grant usage on schema breakwater to ${role};
      grant select, insert, update, delete on all tables in schema breakwater to ${role}`);
    expect(await enqueueAndRun(url, [note, task('new', { retry: { attempts: 1 }, run() {} })], false)).toBe(
      1,
    );
    await database.drop();
    await sql(process.env.TEST_DATABASE_URL!, `drop role ${role}`);
  });
});
