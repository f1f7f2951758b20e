import type { PendingWrite, WriteOutcome } from '../../../core/write-journal.ts';
import type { Intent } from './entry.ts';
import type { WriteInput } from './write-input.ts';

export interface IntentOptions {
  /** Of an earlier try whose outcome is unknown. The write then keeps its key, and stays with that provider. */
  readonly earlier: Intent | undefined;
  readonly input: WriteInput;
  readonly provider?: string | undefined;
  /** For a write that has none of its own. */
  readonly key: () => string;
  /** Commits the intent, before each provider is sent anything. */
  readonly store: (intent: Intent) => Promise<void>;
}

/** Throws only if this try certainly did nothing, and there was no earlier one in doubt. */
export function sendWithIntent(
  write: PendingWrite,
  { earlier, input, provider, key: newKey, store }: IntentOptions,
): Promise<WriteOutcome> {
  const { upstream, idempotent, keyLifetimeMs } = write;
  const key = earlier?.key ?? write.idempotencyKey ?? newKey();
  return write.send({
    idempotencyKey: key,
    provider: earlier?.provider ?? provider,
    unknownBefore: earlier !== undefined,
    beforeSend: (chosen) => store({ upstream, provider: chosen, key, idempotent, keyLifetimeMs, ...input }),
  });
}
