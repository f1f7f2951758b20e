import { z } from 'zod';
import type { SettingsReader } from '../core/settings/settings-reader.ts';

/** Reads a variable that must be one of `words`, in any letter case. */
export function readChoice<const Word extends string>(
  reader: SettingsReader,
  variable: string,
  words: readonly Word[],
): Word | undefined {
  const word = z.enum(words, { error: `must be one of ${words.join(', ')}` });
  return reader.optional(variable, z.string().trim().toLowerCase().pipe(word));
}
