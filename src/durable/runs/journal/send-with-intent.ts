import type { PendingWrite, WriteOutcome } from '../../../core/write-journal.ts';
import type { Intent } from './entry.ts';
import type { WriteInput } from './write-input.ts';

export interface IntentOptions {
  /** The intent of an earlier try whose outcome is unknown. The write then keeps that key, provider and account. */
  readonly earlier: Intent | undefined;
  readonly input: WriteInput;
  readonly provider?: string | undefined;
  readonly account?: string | undefined;
  /** Makes an idempotency key for a write that has none of its own. */
  readonly key: () => string;
  /**
   * Commits the intent. It is called before anything is sent to each provider and account that is tried. A repeat
   * passes `earlier` itself, unless it is the first try to learn the account.
   */
  readonly store: (intent: Intent) => Promise<void>;
}

/**
 * Sends an upstream write after storing its intent. It throws only if this try certainly did nothing, and no earlier
 * try is in doubt.
 */
export function sendWithIntent(
  write: PendingWrite,
  { earlier, input, provider, account, key: newKey, store }: IntentOptions,
): Promise<WriteOutcome> {
  const { upstream, idempotent, keyLifetimeMs } = write;
  const key = earlier?.key ?? write.idempotencyKey ?? newKey();
  return write.send({
    idempotencyKey: key,
    provider: earlier?.provider ?? provider,
    account: earlier?.account ?? account,
    unknownBefore: earlier !== undefined,
    beforeSend: (chosen, at) => {
      const intent = earlier ?? { upstream, provider: chosen, key, idempotent, keyLifetimeMs, ...input };
      return store(intent.account === at ? intent : { ...intent, account: at });
    },
  });
}
