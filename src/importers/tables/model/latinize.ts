const pairs = (text: string): [string, string][] =>
  text.split(/\s+/).map((pair): [string, string] => [pair[0]!, pair.slice(1)]);

/** Each entry is a lower-case letter, followed by its usual spelling in ASCII. */
const SPELLINGS = new Map(
  pairs(`ßss æae œoe øo łl đd ðd þth ıi ħh
    аa бb вv гg дd еe ёyo жzh зz иi йy кk лl мm нn оo пp рr сs тt уu фf хkh цts чch шsh щshch ъ ыy ь эe юyu яya
    іi їyi єye ґg ўu ђdj јj љlj њnj ћc џdz
    αa βv γg δd εe ζz ηi θth ιi κk λl μm νn ξx οo πp ρr σs ςs τt υy φf χch ψps ωo`),
);

/**
 * Spells a name in the letters that GraphQL allows. Latin, Cyrillic and Greek letters are transliterated. Any other
 * letter becomes its code point, as does every character of a name that has no letters.
 */
export function latinize(name: string): string {
  const spelled = name.normalize('NFC').replaceAll(/[^\p{ASCII}]/gu, spell);
  if (!/[a-z\d]/i.test(spelled)) return name.replaceAll(/./gsu, codePoint);
  return /\p{Lowercase_Letter}/u.test(name) ? spelled : spelled.toUpperCase();
}

function spell(character: string): string {
  const small = character.toLowerCase();
  const unaccented = small.normalize('NFKD').replaceAll(/\p{Mark}/gu, '');
  const ascii =
    SPELLINGS.get(small) ?? SPELLINGS.get(unaccented) ?? (/^\w+$/.test(unaccented) ? unaccented : undefined);
  if (ascii !== undefined)
    return small === character ? ascii : ascii.replace(/^./, (first) => first.toUpperCase());
  return /[\p{Letter}\p{Mark}\p{Number}]/u.test(character) ? codePoint(character) : ' ';
}

function codePoint(character: string): string {
  return ` u${character.codePointAt(0)!.toString(16)} `;
}
