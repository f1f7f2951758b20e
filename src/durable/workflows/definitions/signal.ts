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
   * Sends the signal if and only if `tx` commits. It reaches the runs that are waiting for this key. If there are
   * none, it is kept for the first run that waits for it.
   */
  send(tx: Transaction, key: string, value: Value): void {
    const { services } = requireScope(`Sending '${this.name}'`).runtime;
    services
      .resolve<SignalSender>(Signal, `The signal '${this.name}'`)
      .send(tx, addressOf(this.name, key), value);
  }
}

/** The hash by which a sent signal and a wait find each other. It is stored, so it must never change. */
export function addressOf(signal: string, key: string): string {
  if (typeof key !== 'string' && typeof key !== 'number' && typeof key !== 'bigint')
    throw new UsageError(`The key of the signal '${signal}' must be text, but is ${String(key)}.`);
  return hash('sha256', JSON.stringify([signal, String(key)]), 'base64url');
}

/** Defines a message from outside, such as from a webhook, that a workflow can wait for. */
export function signal<Value = void>(name: string): Signal<Value> {
  return new Signal(name);
}
