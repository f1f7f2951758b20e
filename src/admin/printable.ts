/** Controls, line breaks, and the marks that reorder what follows them. */
const CONTROL_CHARACTERS = /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;

/** Stored text must not steer the terminal, nor pass for other text. */
export function printable(text: string): string {
  return text.replace(CONTROL_CHARACTERS, (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, '0')}`);
}
