import { h } from '../dom.js';
import { counted } from '../format.js';
import { brand } from './page.js';

const WRONG = "That is not the value of ADMIN_TOKEN, nor an operator's token.";

/**
 * @param {number} wrongTokens @param {import('../api.js').Refusal | undefined} denial
 * @param {(token: string) => void} onToken
 */
export function signIn(wrongTokens, denial, onToken) {
  const field = { name: 'token', type: 'password', autocomplete: 'current-password', required: '' };
  /** @param {SubmitEvent & { target: HTMLFormElement }} event */
  const onsubmit = (event) => {
    event.preventDefault();
    onToken(/** @type {string} */ (new FormData(event.target).get('token')).trim());
  };
  const tries = wrongTokens > 1 && ` ${counted(wrongTokens, 'wrong token')} so far.`;
  // Each try has its own key, so that the field is emptied and a screen reader announces the message again.
  return h(
    'form.card.sign-in',
    { onsubmit, 'data-key': wrongTokens },
    brand(),
    h('label', {}, 'Admin token', h('input', field)),
    wrongTokens > 0
      ? h('p.problem', { role: 'alert' }, denial?.message || WRONG, tries)
      : h(
          'p.note',
          {},
          'Your own access token, or in an emergency the shared ADMIN_TOKEN. Only this tab keeps it.',
        ),
    h('button.primary', {}, 'Open the console'),
  );
}
