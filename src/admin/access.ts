import { hash, timingSafeEqual } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { isLoopback } from '../core/settings/loopback.ts';
import { AdminRefusal } from './admin-refusal.ts';

/** Rejects requests from other web sites. Listening on loopback doesn't stop a page in the operator's own browser. */
export function refuseOtherSites({ host, origin }: IncomingHttpHeaders, token: string | undefined): void {
  const asked = URL.parse(`http://${host ?? ''}`);
  // With DNS rebinding, a site points its own name at this address and becomes same-origin. It can't know a token, so
  // without a token the host must be a loopback name.
  if (!token && !(asked && isLoopback(asked.hostname))) {
    throw new AdminRefusal(403, 'Reach the admin port as localhost, or set ADMIN_TOKEN to use another name.');
  }
  if (origin !== undefined && URL.parse(origin)?.host !== (asked?.host ?? '')) {
    throw new AdminRefusal(403, 'The admin port takes no requests from other sites.');
  }
}

export function demandToken({ authorization = '' }: IncomingHttpHeaders, token: string | undefined): void {
  if (!token) return;
  const given = /^bearer +(.*)$/i.exec(authorization)?.[1] ?? '';
  if (timingSafeEqual(hash('sha256', given, 'buffer'), hash('sha256', token, 'buffer'))) return;
  throw new AdminRefusal(401, 'The admin port needs its ADMIN_TOKEN, as "Authorization: Bearer <token>".');
}
