import { h } from '../dom.js';
import { counted } from '../format.js';
import { brand } from './page.js';

/** @param {number} wrongTokens @param {(token: string) => void} onToken */
export function signIn(wrongTokens, onToken) {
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
      ? h('p.problem', { role: 'alert' }, 'That is not the value of ADMIN_TOKEN.', tries)
      : h('p.note', {}, 'The value of ADMIN_TOKEN. Only this tab keeps it.'),
    h('button.primary', {}, 'Open the console'),
  );
}
