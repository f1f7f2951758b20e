import { lab } from '../datasources/lab.ts';

const account = async () => ((await lab.account()) as { name: string }).name;

export const resolvers = {
  Query: { account },
  Subscription: {
    accounts: {
      async *subscribe() {
        yield await account();
      },
      resolve: async (atSource: string) => `${atSource} ${await account()}`,
    },
  },
};
