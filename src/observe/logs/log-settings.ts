import type { SettingsReader } from '../../core/settings/settings-reader.ts';
import { readChoice } from '../read-choice.ts';

const LEVELS = ['trace', 'debug', 'info', 'warn', 'error', 'fatal', 'silent'] as const;

export interface LogSettings {
  readonly level: (typeof LEVELS)[number];
  readonly format: 'json' | 'pretty';
}

export function readLogSettings(reader: SettingsReader): LogSettings {
  const readByPerson = reader.development || (!reader.production && process.stdout.isTTY);
  return {
    level: readChoice(reader, 'LOG_LEVEL', LEVELS) ?? 'info',
    format: readChoice(reader, 'LOG_FORMAT', ['json', 'pretty']) ?? (readByPerson ? 'pretty' : 'json'),
  };
}
