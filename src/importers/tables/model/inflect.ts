// English singulars and plurals for the last word of a camel-case name. A wrong guess only gives an odd name.

const IRREGULAR: readonly (readonly [one: string, many: string])[] = [
  ['person', 'people'],
  ['child', 'children'],
  ['index', 'indices'],
  ['analysis', 'analyses'],
  ['quiz', 'quizzes'],
  ['shelf', 'shelves'],
  ...['movie', 'cookie', 'cache', 'niche', 'tie', 'menu', 'sku', 'api', 'uri', 'emoji', 'wiki'].map(
    (one) => [one, `${one}s`] as const,
  ),
];
const UNCOUNTED =
  /^(news|series|species|data|metadata|media|info|staff|sms|dns|gps|os|aws|ios|cms|\w*(ics|ed))$/;
const COUNTED = /^(topics|metrics|comics|epics|feed|seed|embed|need|speed|breed)$/;

function onLastWord(name: string, change: (word: string) => string): string {
  return name.replace(/[A-Z]?[a-z]+$/, (written) => {
    const word = written.toLowerCase();
    return UNCOUNTED.test(word) && !COUNTED.test(word) ? written : written[0]! + change(word).slice(1);
  });
}

export function singular(name: string): string {
  return onLastWord(name, (word) => {
    const irregular = IRREGULAR.find(([, many]) => many === word);
    if (irregular) return irregular[0];
    if (/(ss|us|is|alias|canvas|^.s?)$/.test(word)) return word;
    if (/(ss|x|ch|sh|[^ao]us|alias|canvas)es$/.test(word)) return word.slice(0, -2);
    return word.replace(/ies$/, 'y').replace(/s$/, '');
  });
}

/** Returns the plural, which always differs from `name`. */
export function plural(name: string): string {
  const many = onLastWord(name, (word) => {
    const irregular = IRREGULAR.find(([one]) => one === word);
    if (irregular) return irregular[1];
    return /(s|x|ch|sh)$/.test(word) ? `${word}es` : `${word.replace(/(?<=[^aeiou])y$/, 'ie')}s`;
  });
  return many === name ? `${name}List` : many;
}
