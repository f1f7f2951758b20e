import { createHash } from 'node:crypto';

/**
 * Gives each of `originals` a distinct name, independent of their order. If several are spelled alike, one that needed
 * no respelling keeps its name, and each other gets a hash of its original as a suffix.
 */
export function distinctNames(originals: readonly string[], spell: (original: string) => string): string[] {
  const alike = Map.groupBy(originals, spell);
  return originals.map((original) => {
    const name = spell(original);
    if (name === original || alike.get(name)!.length === 1) return name;
    return `${name}_${createHash('sha256').update(original).digest('hex').slice(0, 6)}`;
  });
}
