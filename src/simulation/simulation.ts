import type { AssemblyOptions } from '../app/options.ts';
import type { Settings } from '../app/settings.ts';
import type { TestApp } from '../app/testing/test-app.ts';
import type { SharedDatabase } from './simulated-database.ts';

/** What the user's test does in each history. */
export interface Scenario {
  /** Runs at the start of each history, on empty tables and fresh stand-ins, and without faults. */
  readonly setup?: (app: TestApp) => unknown;
  /** What clients do. `n` is unique in its history. An action may fail, and a crash may keep it from ever ending. */
  readonly actions: Readonly<Record<string, (app: TestApp, n: number) => unknown>>;
  /** Runs once everything has healed and settled. It throws if something is wrong. */
  readonly check?: (app: TestApp) => unknown;
}

/** What all histories of one call of `simulate` share. */
export interface Simulation {
  readonly scenario: Scenario;
  readonly options: AssemblyOptions;
  readonly settings: Settings;
  readonly shared: SharedDatabase | undefined;
  readonly isAllowed: (run: { readonly kind: string; readonly name: string }) => boolean;
}
