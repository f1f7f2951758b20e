import type { Operation } from './operation.ts';

export interface BatchOptions<Id, Input, Answer, Item> {
  /** Builds the input of the call that asks for all these ids. */
  input(ids: Id[]): Input;
  /** Picks one id's item from the answer. */
  pick(answer: Answer, id: Id): Item | null | undefined;
  /** The most ids in one call. Default 100. */
  readonly maxSize?: number;
}

export interface BatchedRead<Id = unknown, Item = unknown> extends Operation<'read'> {
  readonly batch: BatchOptions<Id, unknown, unknown, Item>;
}

/** Turns a read of many ids into a read of one. The ids that one request asks for together share a call. */
export function batched<Id, Input, Answer, Item>(
  many: Operation<'read', Input, Answer>,
  batch: BatchOptions<Id, NoInfer<Input>, NoInfer<Answer>, Item>,
): BatchedRead<Id, Item> {
  return { ...many, batch };
}
