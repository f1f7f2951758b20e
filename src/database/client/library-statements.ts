import { UsageError } from '../../core/usage-error.ts';
import { Result } from '../connections/result.ts';
import type { NestedTransaction } from '../orm/bound-manager.ts';
import type { Attempt } from '../writes/attempt/attempt.ts';
import { type TransactionCommand, transactionCommandOf } from './transaction-command.ts';

interface Savepoint {
  /** Undefined if it stands for a BEGIN. */
  readonly name: string | undefined;
  /** The client that made it. */
  readonly client: object;
  readonly nested: NestedTransaction;
}

/**
 * Runs the statements of a user's SQL library in one attempt, one after another. No command that controls a transaction
 * reaches PostgreSQL as it was written: BEGIN becomes a savepoint of the attempt, and COMMIT and ROLLBACK end only that.
 */
export class LibraryStatements {
  readonly #attempt: Attempt;
  readonly #savepoints: Savepoint[] = [];
  #queue: Promise<unknown> = Promise.resolve();

  constructor(attempt: Attempt) {
    this.#attempt = attempt;
  }

  run(client: object, sql: string, parameters: readonly unknown[]): Promise<Result> {
    const attempt = this.#attempt;
    attempt.assertOpen();
    const run = (): Promise<Result> => this.#run(client, sql, parameters);
    // A savepoint begins with a flush, so an entity's hook can't wait for its turn behind one.
    if (attempt.isInsideFlush) return run();
    if (!attempt.beforeCommit.includes(this.#finish)) attempt.beforeCommit.push(this.#finish);
    const result = this.#queue.then(run);
    this.#queue = result.catch(() => {});
    return result;
  }

  async #run(client: object, sql: string, parameters: readonly unknown[]): Promise<Result> {
    if ((this.#begun?.client ?? client) !== client)
      this.#refuse(
        "A statement came from outside a transaction that is open on tx.client, whose rollback would undo it too. Await that transaction first, or use the transaction's own object.",
      );
    const command = transactionCommandOf(sql);
    if (!command) return this.#attempt.run({ sql, parameters, isSingle: true });
    this.#attempt.assertOpen();
    return Object.assign(new Result(), { tag: await this.#control(client, command) });
  }

  /** Returns the command's tag. */
  async #control(client: object, command: TransactionCommand): Promise<string> {
    switch (command.kind) {
      case 'begin':
        if (this.#begun) this.#refuse('A transaction is open on tx.client already. Nest a savepoint in it.');
        if (command.isSerializable && this.#attempt.isolation !== 'serializable')
          this.#refuse(
            "A transaction on tx.client is a savepoint, which has no isolation of its own. Lock the rows, or give the unit of work { isolation: 'serializable' }.",
          );
        await this.#open(client, undefined);
        return 'BEGIN';
      case 'commit':
        await this.#close(undefined, 'commit');
        return 'COMMIT';
      case 'rollback':
        await this.#close(undefined, 'rollBack');
        return 'ROLLBACK';
      case 'savepoint':
        await this.#open(client, command.name);
        return 'SAVEPOINT';
      case 'release':
        await this.#close(command.name, 'commit');
        return 'RELEASE';
      case 'rollbackTo':
        await this.#close(command.name, 'rollBack');
        await this.#open(client, command.name);
        return 'ROLLBACK';
      case 'unsupported':
        return this.#refuse(
          'A transaction on tx.client is a savepoint, so it takes no modes such as READ ONLY, and can be neither chained nor prepared. Send plain BEGIN, COMMIT and ROLLBACK.',
        );
    }
  }

  async #open(client: object, name: string | undefined): Promise<void> {
    const nested = await this.#attempt.begin(this.#attempt.workspace.em);
    this.#savepoints.push({ name, client, nested });
  }

  /** Closing a savepoint closes those inside it. One that can't be released stays, so that it can be rolled back. */
  async #close(name: string | undefined, how: keyof NestedTransaction): Promise<void> {
    const at = this.#savepoints.findLastIndex((each) => each.name === name || each.name === undefined);
    const savepoint = this.#savepoints[at];
    if (!savepoint || savepoint.name !== name)
      this.#refuse(
        name === undefined
          ? 'tx.client got a COMMIT or a ROLLBACK without a BEGIN. The unit of work commits when its function returns, and rolls back when it throws.'
          : `tx.client has no savepoint "${name}".`,
      );
    await savepoint.nested[how]();
    this.#savepoints.length = at;
  }

  get #begun(): Savepoint | undefined {
    return this.#savepoints.find(({ name }) => name === undefined);
  }

  /** The commit waits for statements that the unit didn't await, as it does for those of `tx.query`. */
  readonly #finish = async (): Promise<void> => {
    await this.#queue;
    if (this.#begun)
      this.#refuse(
        'The unit of work returned while a transaction was open on tx.client. Await that transaction.',
      );
  };

  /** Code that caught a refusal would go on as if its command had worked, so the attempt can't commit. */
  #refuse(problem: string): never {
    return this.#attempt.status.failWith(new UsageError(problem));
  }
}
