import type { SimulationOptions } from 'breakwater/testing';

export interface Mistake {
  /** What the failure's message must say. */
  readonly says: RegExp;
  /** It is tried only in a long run, because each mistake costs seconds. */
  readonly isExtra?: true;
  program(wrong: boolean): SimulationOptions;
}
