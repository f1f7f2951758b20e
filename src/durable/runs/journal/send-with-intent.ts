import type { PendingWrite, WriteOutcome } from '../../../core/write-journal.ts';
import type { Intent, Send } from './entry.ts';
import type { WriteInput } from './write-input.ts';

/** An entry keeps the first send of its write, and the latest ones, up to this many in all. */
const MAX_SENDS = 20;

export interface IntentOptions {
  /** The intent of an earlier try whose outcome is unknown. The write then keeps that key, provider and account. */
  readonly earlier: Intent | undefined;
  readonly earlierSends: readonly Send[] | undefined;
  readonly input: WriteInput;
  readonly provider?: string | undefined;
  readonly account?: string | undefined;
  readonly now: () => number;
  /** Makes an idempotency key for a write that has none of its own. */
  readonly key: () => string;
  /**
   * Commits the intent, with `sends` that end in the coming one. It is called before anything is sent to each provider
   * and account that is tried. A repeat passes `earlier` itself, unless it is the first try to learn the account.
   */
  readonly store: (intent: Intent, sends: readonly Send[]) => Promise<void>;
  /** If `store` was called, this gets the sends as they really went. They need no commit of their own. */
  readonly noteSends: (sends: readonly Send[]) => void;
}

/**
 * Sends an upstream write after storing its intent. It throws only if this try certainly did nothing, and no earlier
 * try is in doubt.
 */
export async function sendWithIntent(
  write: PendingWrite,
  { earlier, earlierSends, input, provider, account, now, key: newKey, store, noteSends }: IntentOptions,
): Promise<WriteOutcome> {
  const { upstream, idempotent, keyLifetimeMs } = write;
  const key = earlier?.key ?? write.idempotencyKey ?? newKey();
  let sends = earlierSends ?? [];
  let wasAnnounced = false;
  try {
    return await write.send({
      idempotencyKey: key,
      provider: earlier?.provider ?? provider,
      account: earlier?.account ?? account,
      unknownBefore: earlier !== undefined,
      beforeSend: (chosen, at) => {
        const intent = earlier ?? { upstream, provider: chosen, key, idempotent, keyLifetimeMs, ...input };
        const coming = withSend(sends, { at: now(), provider: chosen });
        wasAnnounced = true;
        return store(intent.account === at ? intent : { ...intent, account: at }, coming);
      },
      afterSend: ({ durationMs, ...send }) => (sends = withSend(sends, { at: now() - durationMs, ...send })),
    });
  } finally {
    if (wasAnnounced) noteSends(sends);
  }
}

function withSend(sends: readonly Send[], send: Omit<Send, 'number'>): readonly Send[] {
  const all = [...sends, { ...send, at: Math.round(send.at), number: (sends.at(-1)?.number ?? 0) + 1 }];
  return all.length > MAX_SENDS ? all.toSpliced(1, 1) : all;
}
