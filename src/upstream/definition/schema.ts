import type { StandardSchemaV1 } from '@standard-schema/spec';

export type Schema<Input = unknown, Output = Input> = StandardSchemaV1<Input, Output>;
export type InputOf<S> = S extends StandardSchemaV1 ? StandardSchemaV1.InferInput<S> : unknown;
export type OutputOf<S> = S extends StandardSchemaV1 ? StandardSchemaV1.InferOutput<S> : unknown;

type Located = Pick<StandardSchemaV1.Issue, 'path'>;

const MAX_PATH_LENGTH = 200;

/** A schema that gives a type and checks nothing. */
export function typed<T>(): Schema<T> {
  return { '~standard': { version: 1, vendor: 'breakwater', validate: (value) => ({ value: value as T }) } };
}

export function validate(
  schema: Schema | undefined,
  value: unknown,
): StandardSchemaV1.Result<unknown> | Promise<StandardSchemaV1.Result<unknown>> {
  return schema ? schema['~standard'].validate(value) : { value };
}

/**
 * Lists the paths that failed validation. The messages are left out, because they may quote data and this text is
 * logged.
 */
export function placesOf(issues: readonly Located[]): string {
  return issues
    .slice(0, 3)
    .map((issue) => pathOf(issue) || 'the top level')
    .join(', ');
}

/** An issue's path, such as `lines.0.quantity`. It is empty for the value as a whole. */
export function pathOf({ path = [] }: Located = {}): string {
  const keys = path.map((step) => String(typeof step === 'object' ? step.key : step));
  return keys.join('.').slice(0, MAX_PATH_LENGTH);
}
