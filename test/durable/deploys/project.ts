import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { linkedProject } from '../../support/linked-project.ts';

/** A project whose workflow has the step that the variable CHANGE names before its wait. */
export async function dunningProject() {
  const project = await linkedProject();
  for (const part of ['schema', 'resolvers', 'datasources', 'workflows', 'sandbox', 'breakwater.config.ts'])
    rmSync(join(project.root, part), { recursive: true, force: true });
  project.write(
    'schema/dunning.graphql',
    `type Query { ok: Boolean @public }
     type Mutation { dun(id: ID!, ms: Int!): String @public }`,
  );
  project.write(
    'resolvers/dunning.ts',
    `import { dunning } from '../workflows/dunning.ts';
     export const resolvers = {
       Query: { ok: () => true },
       Mutation: { dun: async (_, { id, ms }, { db }) => (await dunning.start(db, ms, { id })).status },
     };`,
  );
  project.write(
    'workflows/dunning.ts',
    `import { workflow } from 'breakwater';
     const { CHANGE } = process.env;
     export const dunning = workflow('dunning', async (run, ms) => {
       const note = (line) =>
         run.transaction(line, (tx) => tx.query('insert into notes values ($1, $2)', [run.id, line]).then(() => {}));
       await note('open');
       if (CHANGE === 'fee' || (CHANGE === 'patch' && (await run.patched('add-fee')))) await note('fee');
       if (CHANGE === 'mistakes') {
         console.log('Noise on standard output.');
         [1].forEach(async () => { throw new Error('Nobody awaits this.'); });
         if (run.id === 'loops') for (;;);
         if (run.id === 'exits') process.exit(3);
       }
       await run.sleep('grace', ms);
       await note('close');
     });`,
  );
  return project;
}
