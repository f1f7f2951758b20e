import { badInput } from 'breakwater';
import sanitizeHtml from 'sanitize-html';
import { limitedText } from './checked-text.ts';

const MAX_LENGTH = 500_000;
// The parser's time grows with the square of the depth.
const MAX_DEPTH = 200;

export function sanitizedBody(html: string): string {
  let depth = 0;
  return sanitizeHtml(limitedText('body', html, MAX_LENGTH), {
    allowedTags: [...sanitizeHtml.defaults.allowedTags, 'img'],
    onOpenTag() {
      if (++depth > MAX_DEPTH) throw badInput('body', `must not nest more than ${MAX_DEPTH} elements`);
    },
    onCloseTag: () => void (depth -= 1),
  });
}
