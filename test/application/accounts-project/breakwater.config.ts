import { defineConfig } from 'breakwater';

export default defineConfig({
  gateway: { context: async ({ db, caller }) => ({ db: db.with({ tenant: caller?.id }) }) },
});
