import type { StandInAnswer, StandInRequest } from 'breakwater';
import { z } from 'zod';
import { invalid } from './invalid.ts';

const PAGE_SIZE = 50;
const EMPTY_PAGE_CHANCE = 0.25;

export const Movement = z.object({
  reference: z.string().min(1),
  memberId: z.string(),
  amount: z.int().min(1),
});
export type Movement = z.infer<typeof Movement>;

export interface Entry extends Movement {
  status: 'APPLIED' | 'CANCELLED' | 'PENDING' | 'FAILED';
  readonly actionUrl?: string;
  readonly createdAt: string;
}

const Listing = z.object({
  since: z.coerce.date().default(new Date(0)),
  cursor: z.coerce.number().int().min(0).optional(),
});

/** The books of the points service, or of one payment provider. */
export class Ledger {
  /** Oldest first. */
  readonly entries: Entry[] = [];
  /** Where a reference has two entries, a look-up or a cancel reaches only the first. */
  readonly #firstByReference = new Map<string, Entry>();
  readonly #spentByMember = new Map<string, number>();

  constructor(entries: readonly Entry[] = []) {
    for (const entry of entries) this.#add(entry);
  }

  spentBy(memberId: string): number {
    return this.#spentByMember.get(memberId) ?? 0;
  }

  /** With an `actionUrl` it is pending. */
  apply(movement: Movement, actionUrl?: string): StandInAnswer {
    const entry: Entry = {
      ...movement,
      status: actionUrl ? 'PENDING' : 'APPLIED',
      createdAt: new Date().toISOString(),
      ...(actionUrl && { actionUrl }),
    };
    this.#add(entry);
    return actionUrl ? { status: 202, body: { ...entry } } : { status: 201, body: entry };
  }

  find(reference: string): Entry | undefined {
    return this.#firstByReference.get(reference);
  }

  /** False unless it was pending. */
  settle(reference: string, status: 'APPLIED' | 'FAILED'): boolean {
    const entry = this.find(reference);
    if (entry?.status !== 'PENDING') return false;
    entry.status = status;
    if (status === 'APPLIED') this.#spend(entry.memberId, entry.amount);
    return true;
  }

  lookUp(reference: string): StandInAnswer {
    const entry = this.#firstByReference.get(reference);
    return entry ? { body: entry } : { status: 404, body: { error: 'No entry has this reference.' } };
  }

  /** A 404 leaves no trace, so it doesn't stop an entry that arrives later. */
  cancel(reference: string): StandInAnswer {
    const entry = this.#firstByReference.get(reference);
    if (entry?.status === 'APPLIED') this.#spend(entry.memberId, -entry.amount);
    if (entry && entry.status !== 'FAILED') entry.status = 'CANCELLED';
    return this.lookUp(reference);
  }

  list({ query, random }: StandInRequest): StandInAnswer {
    const { data, error } = Listing.safeParse(query);
    if (error) return invalid(error);
    const since = data.since.toISOString();
    const start = data.cursor ?? this.entries.findLastIndex(({ createdAt }) => createdAt < since) + 1;
    const end = random() < EMPTY_PAGE_CHANCE ? start : start + PAGE_SIZE;
    const nextCursor = end < this.entries.length ? String(end) : null;
    return { body: { items: this.entries.slice(start, end), nextCursor } };
  }

  #add(entry: Entry): void {
    this.entries.push(entry);
    if (!this.#firstByReference.has(entry.reference)) this.#firstByReference.set(entry.reference, entry);
    if (entry.status === 'APPLIED') this.#spend(entry.memberId, entry.amount);
  }

  #spend(memberId: string, amount: number): void {
    this.#spentByMember.set(memberId, this.spentBy(memberId) + amount);
  }
}
