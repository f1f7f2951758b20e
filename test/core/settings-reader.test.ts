import { expect, test } from '@jest/globals';
import { z } from 'zod';
import { flag, SettingsReader, wholeNumber } from '../../src/core/settings/settings-reader.ts';

test('lists every problem at once, by variable, without quoting values', () => {
  const settings = new SettingsReader({ PORT: 'hunter2', SIZE: '0', DEBUG: 'maybe' });
  settings.optional('PORT', wholeNumber(0, 65535));
  settings.optional('SIZE', wholeNumber(1, 9));
  settings.optional('DEBUG', flag);
  settings.required('URL', z.url(), 'where the service is');

  expect(() => settings.assertValid()).toThrow(
    [
      'These settings need fixing:',
      '  - PORT must be a whole number from 0 to 65535',
      '  - SIZE must be a whole number from 1 to 9',
      '  - DEBUG must be true or false',
      '  - URL is not set; it is where the service is',
    ].join('\n'),
  );
});

test('takes values as people type them, and an empty one as unset', () => {
  const settings = new SettingsReader({ PORT: ' 80\r', DEBUG: 'TRUE', SIZE: '' });
  expect(settings.optional('PORT', wholeNumber(0))).toBe(80);
  expect(settings.optional('DEBUG', flag)).toBe(true);
  expect(settings.optional('SIZE', wholeNumber(1))).toBeUndefined();
  settings.assertValid();
});
