/** Words that a generated variable can't be called. */
export const RESERVED_WORDS =
  `arguments await break case catch class const continue debugger default delete do
  else enum eval export extends false finally for function if implements import in instanceof interface let new
  null package private protected public return static super switch this throw true try typeof undefined var void
  while with yield`.split(/\s+/);

export function isGraphqlName(name: string): boolean {
  return /^(?!__)[_a-z]\w*$/i.test(name);
}

export function pascalCase(text: string): string {
  const spelled = text.replace(/^\+(?=\d)/, 'plus ').replace(/^-(?=\d)/, 'minus ');
  const unaccented = spelled.normalize('NFKD').replaceAll(/\p{Mark}/gu, '');
  const words = (/[a-z]/.test(text) ? unaccented : unaccented.toLowerCase()).match(/[a-z\d]+/gi) ?? [];
  return words.map((word) => word[0]!.toUpperCase() + word.slice(1)).join('');
}

export function camelCase(text: string): string {
  return pascalCase(text).replace(/^[A-Z]+(?![a-z])|^[A-Z]/, (start) => start.toLowerCase());
}

/** Hands out names that are valid in both GraphQL and TypeScript, each only once. */
export class Names {
  readonly #taken: Set<string>;
  readonly #lastNumber = new Map<string, number>();

  constructor(taken: Iterable<string> = []) {
    this.#taken = new Set(taken);
  }

  /** Returns the first candidate that is free. If none is, it adds a number to the last. */
  claim(...candidates: [string, ...string[]]): string {
    const candidate =
      candidates.find((each) => !this.#taken.has(each.replace(/^(?=\d)/, '_'))) ?? candidates.at(-1)!;
    const base = candidate.replace(/^(?=\d)/, '_');
    let name = base;
    let number = this.#lastNumber.get(base) ?? 1;
    while (this.#taken.has(name)) name = `${base}${/\d$/.test(base) ? '_' : ''}${++number}`;
    this.#lastNumber.set(base, number);
    this.#taken.add(name);
    return name;
  }
}

/** Keeps the service's own name wherever GraphQL allows it, so that its documentation still applies. */
export function fieldNames(wireNames: readonly string[]): string[] {
  // A field called `constructor` or `toString` would be found on every object that lacks it.
  const isUsable = (name: string): boolean => isGraphqlName(name) && !(name in Object.prototype);
  const names = new Names([...wireNames.filter(isUsable), ...Object.getOwnPropertyNames(Object.prototype)]);
  const kept = new Set<string>();
  return wireNames.map((name) => {
    if (!isUsable(name) || kept.has(name)) return names.claim(camelCase(name) || 'field');
    kept.add(name);
    return name;
  });
}
