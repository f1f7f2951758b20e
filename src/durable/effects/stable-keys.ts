import { v5 as uuidV5 } from 'uuid';
import { Tally } from '../../core/collections/tally.ts';
import type { Journal } from '../runs/journal/journal.ts';
import { inputOf, isSameInput } from '../runs/journal/write-input.ts';
import type { ScopeJournal } from './scope-journal.ts';

/**
 * The journal of a function that is declared idempotent. It stores nothing, and only gives a write the same
 * idempotency key in each attempt that sends the same input. If attempts from before that declaration have stored
 * keys and providers, it uses those.
 */
export function stableKeys({ run, entries }: Journal, seed: string): ScopeJournal {
  const sent = new Tally<string>();
  const unclaimed = [...entries.values()]
    .filter(({ status }) => status !== 'failed')
    .sort((a, b) => a.startedAt - b.startedAt)
    .flatMap(({ intent }) => intent ?? []);
  return {
    write(write) {
      const asked = inputOf(write);
      const input = asked.identity + asked.content;
      const usual = uuidV5(`${seed} ${input} ${sent.add(input, 1)}`, run.id);
      const index = unclaimed.findIndex((intent) => isSameInput(intent, asked));
      const [earlier] = index < 0 ? [] : unclaimed.splice(index, 1);
      return write.send({
        idempotencyKey: write.idempotencyKey ?? earlier?.key ?? usual,
        provider: earlier?.provider,
      });
    },
  };
}
