import type { StandardJSONSchemaV1, StandardSchemaV1 } from '@standard-schema/spec';
import { BreakwaterError } from '../core/breakwater-error.ts';
import { UsageError } from '../core/usage-error.ts';
import { isPlainObject } from '../core/values/plain-data.ts';
import { toPlain } from '../database/mapping/snapshot.ts';
import { pathOf, placesOf, type Schema, validate } from '../upstream/definition/schema.ts';
import { asOf } from './as-of.ts';
import { decode, decodeChecked, encodeChecked, encodeInput } from './storage/stored-value.ts';

/** A workflow's input, a task's payload or a signal's value that is ready to be stored. */
export interface CheckedValue {
  /** What the application's code will get: the schema's output. */
  readonly value: unknown;
  /** The text to store. `decode` turns it into `value`. */
  readonly text: string;
  /**
   * The encoding of what the caller gave. Ids and keys are derived from this and never from `text`, because a schema's
   * default may be a time or a random value.
   */
  readonly given: string;
}

/**
 * Checks and encodes the values of one definition, with or without a schema. A schema runs when a value is stored, and
 * its output is what is stored. So a replay sees the same value, whatever the schema's defaults and transforms do.
 */
export class ValueSchema {
  readonly #schema: Schema | undefined;
  readonly #what: string;

  /** `what` begins a sentence, as in "The input of 'rent'". */
  constructor(schema: Schema | undefined, what: string) {
    if (schema !== undefined && typeof schema?.['~standard']?.validate !== 'function')
      throw new UsageError(`${what} has a schema that is no Standard Schema, such as one of Zod or Valibot.`);
    this.#schema = schema;
    this.#what = what;
  }

  get exists(): boolean {
    return this.#schema !== undefined;
  }

  /**
   * Throws if the value doesn't fit. With `hasClient` the error is BAD_USER_INPUT. Otherwise it is a `UsageError`,
   * which parks a run, where a `BreakwaterError` would undo it for what is a bug.
   */
  check(input: unknown, hasClient: boolean): CheckedValue {
    const plain = toPlain(input);
    const given = encodeInput(plain, this.#what);
    if (!this.#schema) return { value: input, text: given, given };
    const checkedAt = Date.now();
    const checked = this.#validate(plain);
    if (checked.issues) {
      const message = this.#describe(checked.issues);
      if (!hasClient) throw new UsageError(message);
      throw new BreakwaterError('BAD_USER_INPUT', message, { details: { field: pathOf(checked.issues[0]) } });
    }
    const { value } = checked;
    const output = encodeInput(value, `${this.#what}, as its schema gives it,`);
    // The caller's value is kept only if a later check needs it, because it may hold fields that the schema strips.
    const isEnough = output === given || this.#reproduces(output);
    const text = encodeChecked(isEnough ? [value, checkedAt] : [value, checkedAt, given], this.#what);
    return { value, given, text };
  }

  /**
   * Checks a stored value against today's schema. Returns a sentence that names the problem and quotes no value, or
   * undefined if the value fits. A schema may read the clock, as for a date that must be in the future. So a value also
   * fits if this schema would have accepted it when it was stored.
   */
  problemWithStored(text: string): string | undefined {
    if (!this.#schema || this.#problemWith(text) === undefined) return undefined;
    const { checkedAt = Date.now() } = decodeChecked(text);
    return asOf(checkedAt, () => this.#problemWith(text));
  }

  /** Describes what a caller may give. Undefined if the schema's library can't express that as JSON Schema. */
  jsonSchema(): Record<string, unknown> | undefined {
    const standard = this.#schema?.['~standard'] as Partial<StandardJSONSchemaV1.Props> | undefined;
    try {
      return standard?.jsonSchema?.input({ target: 'draft-2020-12' });
    } catch {
      return undefined;
    }
  }

  #problemWith(text: string): string | undefined {
    try {
      const checked = this.#validate(decodeChecked(text).given);
      if (checked.issues) return this.#describe(checked.issues);
      const path = firstOtherShape(decode(text), checked.value);
      if (!path) return undefined;
      return (
        `${this.#what} was stored without the default or transform that its schema now has at ` +
        `${placesOf([{ path }])}. A stored value never changes, so apply that in the code that reads it.`
      );
    } catch (error) {
      return error instanceof UsageError ? error.message : `${this.#what} made its schema throw.`;
    }
  }

  #validate(value: unknown): StandardSchemaV1.Result<unknown> {
    const checked = validate(this.#schema, value);
    if (!('then' in checked)) return checked;
    checked.then(undefined, () => {});
    // Zod also returns a promise when a check or transform throws.
    throw new UsageError(
      `${this.#what} can't be checked, because its schema is asynchronous or has thrown. ` +
        'A schema must answer at once. Make any other check before the value is stored, or in a step.',
    );
  }

  #reproduces(output: string): boolean {
    try {
      const again = this.#validate(decode(output));
      return !again.issues && encodeInput(again.value, this.#what) === output;
    } catch {
      return false;
    }
  }

  #describe(issues: readonly StandardSchemaV1.Issue[]): string {
    return `${this.#what} doesn't fit its schema at ${placesOf(issues)}.`;
  }
}

/**
 * Finds a place where `stored` lacks something that `fresh` has, or has another type. Values are not compared, because a
 * default may differ each time.
 */
function firstOtherShape(stored: unknown, fresh: unknown): string[] | undefined {
  if (fresh === undefined) return undefined;
  if (typeNameOf(stored) !== typeNameOf(fresh)) return [];
  if (!isPlainObject(fresh) && !Array.isArray(fresh)) return undefined;
  for (const [key, inner] of Object.entries(fresh)) {
    const path = firstOtherShape((stored as Record<string, unknown>)[key], inner);
    if (path) return [key, ...path];
  }
  return undefined;
}

function typeNameOf(value: unknown): string {
  return Object.prototype.toString.call(value);
}
