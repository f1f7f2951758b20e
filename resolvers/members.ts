import { badInput, signedIn } from 'breakwater';
import { Member } from '../datasources/database/member.ts';
import { identity } from '../datasources/identity.ts';
import { points } from '../datasources/points.ts';
import { requiredText } from './checked-text.ts';
import { assertCallerIs } from './membership.ts';
import type { Resolvers } from './types.generated.ts';

export const resolvers: Resolvers = {
  Query: {
    me: (_, __, { db, caller }) => db.get(Member, signedIn(caller).id),
  },

  Mutation: {
    async signUp(_, args, { db, caller }) {
      const { id } = signedIn(caller);
      const name = requiredText('name', args.name, 255);
      const code = requiredText('identityCode', args.identityCode, 1000);

      const existing = await db.get(Member, id);
      if (existing) return existing;
      const { verified } = await identity.verify({ body: { code } });
      if (!verified) throw badInput('identityCode', 'was not accepted by the identity service');
      return (
        (await db.unitOfWork((tx) => tx.insertIfAbsent(Member, { id, name }))) ?? db.getOrFail(Member, id)
      );
    },
  },

  Member: {
    __resolveReference: ({ id }, { db }) => db.get(Member, id),

    async pointBalance(member, _, context) {
      assertCallerIs(member.id, context);
      return (await points.balance({ memberId: member.id })).balance;
    },
  },
};
