import { UsageError } from './usage-error.ts';

/** A call was not sent, because it repeats, looks up or reverses a write at an account that its tenant has left. */
export class AccountChanged extends UsageError {
  constructor(call: string) {
    super(
      `${call} was not sent: the tenant's account has changed, and only the earlier account knows the write that may ` +
        'have reached it. Give the tenant that account back and try again, or check that account and settle the write by hand.',
    );
  }
}
