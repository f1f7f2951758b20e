import { hasToken, rememberToken } from '../api.js';
import { h } from '../dom.js';
import { brand } from './page.js';

export function signIn() {
  const field = {
    name: 'token',
    type: 'password',
    autocomplete: 'current-password',
    required: '',
    autofocus: '',
    pattern: String.raw`\s*[!-~]+\s*`,
  };
  return h(
    'form',
    { class: 'card sign-in', onsubmit },
    brand(),
    h('label', {}, 'Admin token', h('input', field)),
    hasToken()
      ? h('p', { class: 'problem', role: 'alert' }, 'That is not the value of ADMIN_TOKEN.')
      : h('p', { class: 'note' }, 'The value of ADMIN_TOKEN. Only this tab keeps it.'),
    h('button', { class: 'primary' }, 'Open the console'),
  );
}

function onsubmit(event) {
  event.preventDefault();
  rememberToken(event.target.elements.token.value);
  dispatchEvent(new Event('refresh'));
}
