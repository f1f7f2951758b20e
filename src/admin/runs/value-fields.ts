/** A part of a signal's value that an operator fills in. It never has a starting value, as that would decide for them. */
export type ValueField = {
  /** Its property in the object above it. Null for the whole value. */
  readonly name: string | null;
  readonly required: boolean;
  readonly description: string | null;
  /** What it takes, in words. */
  readonly takes: string;
} & (
  | { readonly kind: 'text' | 'number' | 'integer' | 'json' }
  /** Each choice is JSON text. */
  | { readonly kind: 'choice'; readonly choices: readonly string[] }
  | { readonly kind: 'object'; readonly fields: readonly ValueField[] }
);

interface JsonSchema {
  readonly type?: unknown;
  readonly enum?: readonly unknown[];
  readonly const?: unknown;
  readonly description?: string;
  readonly format?: string;
  readonly properties?: Readonly<Record<string, JsonSchema>>;
  readonly required?: readonly string[];
  readonly additionalProperties?: unknown;
}

const MAX_SCHEMA_LENGTH = 500;

/** Turns a JSON Schema into a form. Whatever has no plain field, such as a union or a list, is entered as JSON. */
export function valueFieldOf(
  schema: JsonSchema | undefined,
  name: string | null = null,
  required = true,
): ValueField {
  if (!schema) return { name, required: false, description: null, kind: 'json', takes: 'JSON' };
  const field = { name, required, description: schema.description ?? null };
  const { type, format, properties } = schema;
  const values = schema.enum ?? ('const' in schema ? [schema.const] : type === 'boolean' && [true, false]);
  if (values) {
    const choices = values.map((value) => JSON.stringify(value));
    return { ...field, kind: 'choice', choices, takes: choices.join(' or ') };
  }
  if (type === 'string') return { ...field, kind: 'text', takes: format ? `text (${format})` : 'text' };
  if (type === 'number') return { ...field, kind: type, takes: 'a number' };
  if (type === 'integer') return { ...field, kind: type, takes: 'a whole number' };
  if (type === 'object' && properties && required && !schema.additionalProperties) {
    // A field that is left to its default would decide unseen, so it must be filled in too.
    const fields = Object.entries(properties).map(([key, each]) =>
      valueFieldOf(Object(each), key, Boolean(schema.required?.includes(key)) || 'default' in Object(each)),
    );
    return { ...field, kind: 'object', fields, takes: 'an object' };
  }
  const text = JSON.stringify({ ...schema, $schema: undefined, description: undefined });
  return {
    ...field,
    kind: 'json',
    takes: text.length > MAX_SCHEMA_LENGTH ? 'JSON' : `JSON that fits the schema ${text}`,
  };
}
