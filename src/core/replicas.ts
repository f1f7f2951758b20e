import { randomUUID } from 'node:crypto';

/** What the durable layer needs to know of the fleet. */
export interface Replicas {
  /** This replica's id. It is new at each start, so it also stands for the code that this replica has. */
  readonly id: string;
  liveIds(): readonly string[];
  /** The ids of the live replicas that take each queue's runs. */
  workersByQueue(): ReadonlyMap<string, readonly string[]>;
}

/** A replica that knows of no other. */
export function loneReplica(queues: () => readonly string[] = () => []): Replicas {
  const id = randomUUID();
  return { id, liveIds: () => [id], workersByQueue: () => new Map(queues().map((queue) => [queue, [id]])) };
}
