import type { z } from 'zod';
import type { SettingsReader } from '../../core/settings/settings-reader.ts';
import type { Setting } from '../definition/auth.ts';

/**
 * Returns a datasource's literal text, or the value of the variable that it names. The result is empty if that is unset
 * or invalid.
 */
export function readSetting(
  reader: SettingsReader,
  upstream: string,
  setting: Setting,
  schema: z.ZodType<string>,
  mayBeUnset = false,
): string {
  if (typeof setting === 'string') {
    const { data, error } = schema.safeParse(setting);
    for (const { message } of error?.issues ?? [])
      reader.report(`A value in the datasource ${upstream}`, message);
    return data ?? '';
  }
  const { variable, fallback } = setting;
  if (mayBeUnset || fallback !== undefined) return reader.optional(variable, schema) ?? fallback ?? '';
  return reader.required(variable, schema, `needed to call ${upstream}`) ?? '';
}
