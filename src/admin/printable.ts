/** Matches control characters, line breaks, and the marks that change the direction of text. */
const CONTROL_CHARACTERS = /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;

/** Escapes control characters, so that stored text can neither control the terminal nor imitate other text. */
export function printable(text: string): string {
  return text.replace(CONTROL_CHARACTERS, (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, '0')}`);
}
