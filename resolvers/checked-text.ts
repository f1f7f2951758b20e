import { badInput } from 'breakwater';

/** Counts characters as people do, so an emoji is one and not two. */
export function limitedText(field: string, text: string, maxLength: number): string {
  const tooLong =
    text.length > maxLength && (text.length > 2 * maxLength || Array.from(text).length > maxLength);
  if (tooLong) throw badInput(field, `must be at most ${maxLength} characters long`);
  return text;
}

export function requiredText(field: string, text: string, maxLength: number): string {
  if (text.trim() === '') throw badInput(field, 'must not be blank');
  return limitedText(field, text, maxLength);
}
