import { type Context, forbidden, signedIn, type Snapshot } from 'breakwater';
import { Member } from '../datasources/database/member.ts';

export async function callingMember({ db, caller }: Context): Promise<Snapshot<Member>> {
  const member = await db.get(Member, signedIn(caller).id);
  if (!member) throw forbidden('Only members may do this. Sign up first.');
  return member;
}

export function assertCallerIs(memberId: string, { caller }: Context): void {
  if (signedIn(caller).id !== memberId) throw forbidden('This belongs to another member.');
}
