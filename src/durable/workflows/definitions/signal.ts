import { hash } from 'node:crypto';
import { UsageError } from '../../../core/usage-error.ts';
import type { Transaction } from '../../../database/transaction.ts';
import type { Schema } from '../../../upstream/definition/schema.ts';
import { Definition } from '../../definition.ts';
import { runtimeOfTransaction } from '../../runtime-of.ts';
import { ValueSchema } from '../../value-schema.ts';

export interface SignalSender {
  send(tx: Transaction, address: string, value: unknown, signal: Pick<Signal, 'name' | 'schema'>): void;
}

export interface SignalOptions<Given, Value> {
  /** Checks each value that code or an operator sends. Its output is stored, and is what the wait gives. */
  readonly schema?: Schema<Given, Value>;
}

/** A wait gives a `Value`, and `send` takes a `Given`. They differ only if the schema changes what it is given. */
export class Signal<Value = unknown, Given = Value> extends Definition {
  /** This field exists only as a type, from which `waitFor` infers its result. */
  declare readonly '~value'?: Value;
  readonly schema: ValueSchema;

  constructor(name: string, { schema }: SignalOptions<Given, Value> = {}) {
    super(name);
    this.schema = new ValueSchema(schema, `The value of the signal '${name}'`);
  }

  /**
   * Sends the signal if and only if `tx` commits. It reaches the runs that are waiting for this key. If there are
   * none, it is kept for the first run that waits for it.
   */
  send(tx: Transaction, key: string, value: Given): void {
    const { services } = runtimeOfTransaction(tx, `${this.name}.send()`);
    services
      .resolve<SignalSender>(Signal, `The signal '${this.name}'`)
      .send(tx, addressOf(this.name, key), value, this);
  }
}

/** The hash by which a sent signal and a wait find each other. It is stored, so it must never change. */
export function addressOf(signal: string, key: string): string {
  if (typeof key !== 'string' && typeof key !== 'number' && typeof key !== 'bigint')
    throw new UsageError(`The key of the signal '${signal}' must be text, but is ${String(key)}.`);
  return hash('sha256', JSON.stringify([signal, String(key)]), 'base64url');
}

/** Defines a message from outside, such as from a webhook, that a workflow can wait for. */
export function signal<Value = void, Given = Value>(
  name: string,
  options?: SignalOptions<Given, Value>,
): Signal<Value, Given> {
  return new Signal(name, options);
}
