import { hash } from 'node:crypto';
import { requireScope } from '../../../core/scope.ts';
import { UsageError } from '../../../core/usage-error.ts';
import type { Transaction } from '../../../database/transaction.ts';
import { Definition } from '../../definition.ts';

export interface SignalSender {
  send(tx: Transaction, address: string, value: unknown): void;
}

export class Signal<Value = unknown> extends Definition {
  /**
   * Sent if and only if `tx` commits. It reaches the runs that wait for this key, or else is kept for the first that
   * does.
   */
  send(tx: Transaction, key: string, value: Value): void {
    const { services } = requireScope(`Sending '${this.name}'`).runtime;
    services
      .resolve<SignalSender>(Signal, `The signal '${this.name}'`)
      .send(tx, addressOf(this.name, key), value);
  }
}

export function addressOf(signal: string, key: string): string {
  if (typeof key !== 'string' && typeof key !== 'number' && typeof key !== 'bigint')
    throw new UsageError(`The key of the signal '${signal}' must be text, but is ${String(key)}.`);
  return hash('sha256', JSON.stringify([signal, String(key)]), 'base64url');
}

/** Word from outside, such as a webhook's, that a workflow can wait for. */
export function signal<Value = void>(name: string): Signal<Value> {
  return new Signal(name);
}
