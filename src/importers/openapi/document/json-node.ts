/** Real documents break the specification, so every value is read as unknown and narrowed where it is used. */
export type JsonNode = Record<string, unknown>;

export function isNode(value: unknown): value is JsonNode {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function asNode(value: unknown): JsonNode {
  return isNode(value) ? value : {};
}

/** Wraps a single value in a list. */
export function asList(value: unknown): unknown[] {
  return value == null ? [] : [value].flat();
}

/** YAML reads an unquoted `200` or `2.0` as a number. */
export function asText(value: unknown): string | undefined {
  return typeof value === 'string' || typeof value === 'number'
    ? String(value).trim() || undefined
    : undefined;
}

export function isTrue(value: unknown): boolean {
  return value === true || value === 'true';
}
