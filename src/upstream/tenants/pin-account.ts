import { hash } from 'node:crypto';
import { AccountChanged } from '../../core/account-changed.ts';
import type { Call } from '../calls/call.ts';

/**
 * Runs before each attempt, with the label of the account that it would go to. Only the account that a write may have
 * reached knows its key, so this throws for any other. Until then the call follows the tenant.
 */
export async function pinAccount(call: Call, provider: string, label: string | undefined): Promise<void> {
  // The hash is stored, so it must never change. Host names ignore case.
  const account = label && hash('sha256', label.toLowerCase(), 'base64url');
  if (account === call.account) return;
  if (call.account !== undefined && (call.isAccountPinned || call.inDoubtAt))
    throw new AccountChanged(`${call.context.upstream}.${call.context.operation}`);
  await call.beforeSend?.(provider, account);
  call.account = account;
}
