import { Tally } from '../../core/collections/tally.ts';
import type { WriteOutcome } from '../../core/write-journal.ts';
import type { Entry } from '../runs/journal/entry.ts';
import type { Journal } from '../runs/journal/journal.ts';
import { inputOf, isSameInput, labelOf } from '../runs/journal/write-input.ts';
import { derivedId, digest } from '../storage/digest.ts';
import type { ScopeJournal } from './scope-journal.ts';

const ACCOUNT_ENTRY = 'account:';

/**
 * The journal of a function that is declared idempotent. It only gives a write the same idempotency key and tenant's
 * account in each attempt that sends the same input. If attempts from before that declaration have stored
 * keys and providers, it uses those.
 */
export function stableKeys(journal: Journal, seed: string, now: () => number): ScopeJournal {
  const { run, entries } = journal;
  const sent = new Tally<string>();
  const unclaimed = [...entries.values()]
    .filter(({ name, status }) => status !== 'failed' && !name.startsWith(ACCOUNT_ENTRY))
    .sort((a, b) => a.startedAt - b.startedAt)
    .flatMap(({ intent }) => intent ?? []);
  return {
    async write(write) {
      const asked = inputOf(write);
      const input = asked.identity + asked.content;
      const usual = derivedId(`${seed} ${input} ${sent.add(input, 1)}`, run.id);
      const index = unclaimed.findIndex((intent) => isSameInput(intent, asked));
      const [earlier] = index < 0 ? [] : unclaimed.splice(index, 1);
      const key = write.idempotencyKey ?? earlier?.key ?? usual;
      const name = ACCOUNT_ENTRY + digest(asked.identity + key);
      const before = entries.get(name);
      const { upstream, idempotent } = write;
      let stored: (Entry & { label: string }) | undefined;
      const sending = write.send({
        idempotencyKey: key,
        provider: earlier?.provider,
        account: (before?.intent ?? earlier)?.account,
        // A key can be derived again, but an account can't. So a write to an account needs an entry.
        async beforeSend(provider, account) {
          if (account === undefined || before) return;
          const intent = { upstream, provider, account, key, idempotent };
          stored = {
            name,
            kind: 'write',
            label: labelOf(write),
            status: 'started',
            intent,
            startedAt: now(),
            updatedAt: now(),
          };
          journal.put(stored);
          await journal.save();
        },
      });
      let outcome: WriteOutcome | undefined;
      try {
        return (outcome = await sending);
      } finally {
        const entry = stored ?? before;
        if (entry && outcome?.kind === 'done') journal.put({ ...entry, status: 'done', updatedAt: now() });
        else if (stored && outcome?.kind !== 'unknown') journal.remove(name);
      }
    },
  };
}
