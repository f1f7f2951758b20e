export const resolvers = { Query: { greeting: () => 'Hello' } };
