import { UsageError } from '../../core/usage-error.ts';
import type { KnownLens } from '../../database/catalog/lens.ts';
import type { Transaction } from '../../database/transaction.ts';
import type { CommitParticipant, Enlister, Enlistment } from '../../database/writes/commit-participant.ts';

/** The `tx` that `within` gives its function. It only collects what `enqueue` and `send` enlist. */
export class CallerTransaction implements Transaction, Enlister {
  readonly lens: KnownLens;
  open = true;
  readonly #enlistments: Enlistment[] = [];

  readonly get = refusing('get()');
  readonly lock = refusing('lock()');
  readonly create = refusing('create()');
  readonly insertIfAbsent = refusing('insertIfAbsent()');
  readonly remove = refusing('remove()');
  readonly query = refusing('query()');
  readonly beforeCommit = refusing('beforeCommit()');
  readonly afterCommit = refusing('afterCommit()');

  constructor(lens: KnownLens) {
    this.lens = lens;
  }

  get em(): never {
    return refusing('em')();
  }

  get client(): never {
    return refusing('client')();
  }

  /** Nobody tells us of the caller's commit, so an enlistment's `afterCommit` never runs. */
  enlist(enlistment: Enlistment): void {
    if (!this.open)
      throw new UsageError(
        'This `tx` was used after the function given to within() had ended, so nothing was enqueued or sent. Await all its work inside that function.',
      );
    this.#enlistments.push(enlistment);
  }

  itemsOf<Item>(participant: CommitParticipant<Item>): Item[] {
    return this.#enlistments
      .filter((each) => each.participant === participant)
      .map(({ item }) => item() as Item);
  }
}

function refusing(member: string): () => never {
  return () => {
    throw new UsageError(
      `The \`tx\` of within() has no ${member}. It is only for enqueue() and send(). Use your own client for the rest.`,
    );
  };
}
