import { sendAction } from './api.js';
import { h } from './dom.js';

const TOAST_MS = 5000;

/** A click handler that sends an action, after asking the `question` if there is one, and says how it went. */
export function acting(action, input, { done, question }) {
  return async () => {
    if (question && !(await ask(question))) return;
    try {
      await sendAction(action, input);
      toast('good', done);
    } catch (error) {
      toast('bad', error.message);
    }
    dispatchEvent(new Event('refresh'));
  };
}

function ask({ title, consequence, yes }) {
  const dialog = document.querySelector('#question');
  dialog.returnValue = '';
  dialog.replaceChildren(
    h('h2', { id: 'question-title' }, title),
    h('p', {}, consequence),
    h(
      'div',
      { class: 'buttons' },
      h('button', { onclick: () => dialog.close() }, 'Cancel'),
      h('button', { class: 'primary', onclick: () => dialog.close('yes') }, yes),
    ),
  );
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue === 'yes')));
}

function toast(tone, text) {
  const element = h('p', { class: `toast ${tone}` }, text);
  document.querySelector('#toasts').append(element);
  setTimeout(() => element.remove(), TOAST_MS);
}
