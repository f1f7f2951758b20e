// Node has both since version 21; TypeScript's es2024 library doesn't describe them.
const json = JSON as unknown as {
  rawJSON(text: string): unknown;
  parse(
    text: string,
    reviver: (key: string, value: unknown, context: { source: string }) => unknown,
  ): unknown;
};

/** Integers that a number would round become bigints. */
export function parseJson(text: string): unknown {
  // A reviver is several times slower, and no integer under 16 digits needs it.
  if (!/\d{16}/.test(text)) return JSON.parse(text);
  return json.parse(text, (_key, value, { source }) =>
    typeof value === 'number' && !Number.isSafeInteger(value) && /^-?\d{1,40}$/.test(source)
      ? BigInt(source)
      : value,
  );
}

export function stringifyJson(value: unknown): string {
  return JSON.stringify(value, (_key, item: unknown) =>
    typeof item === 'bigint' ? json.rawJSON(String(item)) : item,
  );
}
