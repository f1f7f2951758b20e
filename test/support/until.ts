import { setTimeout } from 'node:timers/promises';

/** Waits for a state that another process reaches without signalling it, and returns the first truthy value. */
export async function until<T>(check: () => T | Promise<T>, limitMs = 60_000): Promise<NonNullable<T>> {
  for (const giveUp = performance.now() + limitMs; performance.now() < giveUp; await setTimeout(15)) {
    const value = await check();
    if (value) return value;
  }
  throw new Error(`Still not true after ${limitMs} ms: ${String(check)}`);
}
