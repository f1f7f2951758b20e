import type { TestApp } from '../../app/testing/test-app.ts';
import type { TestAnswer } from '../../app/testing/test-request.ts';
import { UsageError } from '../../core/usage-error.ts';
import type { Scenario } from '../simulation.ts';
import { isProgrammingError } from './programming-error.ts';

/** A right action may need another one to come first, so a few failures say nothing against it. */
const ENOUGH_FAILURES = 10;
const INVALID_DOCUMENT = new Set(['GRAPHQL_PARSE_FAILED', 'GRAPHQL_VALIDATION_FAILED']);

interface ActionFailure {
  readonly message: string;
  readonly isBug: boolean;
  readonly cause: unknown;
}

/** Finds a scenario that would pass only because it tests nothing. */
export class ScenarioJudge {
  /** The user's scenario, with its actions and its `check` watched. */
  readonly scenario: Scenario;
  /** By action, the first few failures of each sort. */
  readonly #failures = new Map<string, { bugs: ActionFailure[]; others: ActionFailure[] }>();

  constructor({ setup, actions, check }: Scenario) {
    const watched = Object.entries(actions).map(
      ([name, action]) => [name, this.#watch(name, action)] as const,
    );
    this.scenario = { setup, actions: Object.fromEntries(watched), check: check && throwingOnFalse(check) };
  }

  /** An action that is always refused may be meant so, unless nothing else has happened in the whole simulation. */
  assertTested(actions: Record<string, { succeeded: number }>, hasMetFaults: boolean): void {
    const isIdle = !hasMetFaults && Object.values(actions).every(({ succeeded }) => succeeded === 0);
    for (const [name, { bugs, others }] of this.#failures) {
      const failures = isIdle ? [...bugs, ...others] : bugs;
      if (actions[name]!.succeeded > 0 || failures.length < ENOUGH_FAILURES) continue;
      const { message, cause } = failures[0]!;
      throw new UsageError(
        `The action '${name}' never succeeds, so it tests nothing. It fails with: ${message}`,
        {
          cause,
        },
      );
    }
  }

  #watch(name: string, action: Scenario['actions'][string]): Scenario['actions'][string] {
    const failures = { bugs: [] as ActionFailure[], others: [] as ActionFailure[] };
    this.#failures.set(name, failures);
    const note = (failure: ActionFailure): void => {
      const list = failure.isBug ? failures.bugs : failures.others;
      if (list.length < ENOUGH_FAILURES) list.push(failure);
    };
    return async (app, n) => {
      try {
        const result = await action(app, n);
        const { errors, code } = Object(result) as Partial<TestAnswer<unknown>>;
        const error = errors?.[0];
        if (error) note({ message: error.message, isBug: INVALID_DOCUMENT.has(code!), cause: error });
        return result;
      } catch (error) {
        note({ message: String(error), isBug: isProgrammingError(error), cause: error });
        throw error;
      }
    };
  }
}

/** Property-testing libraries take `false` for a failure, so a user may well expect that here. */
function throwingOnFalse(check: (app: TestApp) => unknown): (app: TestApp) => Promise<void> {
  return async (app) => {
    if ((await check(app)) === false) throw new Error('It returned false.');
  };
}
