/** @import { ActionName, ActionOutcome, ActionInput } from '../src/admin/api.ts' */
import { Refusal, send } from './api.js';
import { byId, h } from './dom.js';

const TOAST_MS = 6000;
/** A dialog's buttons stay disabled for this long, which is longer than a double tap. */
const ARMING_MS = 600;
const MAX_REASON_LENGTH = 500;
const TAP_RADIUS = 16;

/**
 * @typedef {object} Question
 * @property {string} title
 * @property {string} consequence
 * @property {string | null | false} [warning]
 * @property {string} yes
 * @property {import('./dom.js').Content} [fields]
 */

/**
 * A click handler that sends an action, after asking the `question` if there is one, and says how it went.
 * @template {ActionName} Name
 * @param {Name} action @param {ActionInput<Name>} input @param {Question} [question]
 */
export function actionHandler(action, input, question) {
  return async () => {
    const answer = question ? await confirmAction(question) : {};
    if (answer) showToast(await send(action, { ...input, ...answer }));
  };
}

/**
 * Shows an action's outcome. A success disappears by itself, and any other message stays until it is closed.
 * @param {ActionOutcome | Refusal} outcome
 */
export function showToast(outcome) {
  const tone = outcome instanceof Refusal ? 'bad' : outcome.tone;
  const close = h('button', { 'aria-label': 'Close this message', onclick: () => toast.remove() }, '×');
  const toast = h(`div.toast.${tone}`, {}, h('p', {}, outcome.message), close);
  byId('toasts').replaceChildren(toast);
  if (tone === 'good') setTimeout(() => toast.remove(), TOAST_MS);
  dispatchEvent(new Event('refresh'));
}

/**
 * Gives the operator's reason, which may be empty, or undefined if they go back.
 * @param {Question} question @returns {Promise<{ reason: string } | undefined>}
 */
export function confirmAction({ title, consequence, warning, yes, fields }) {
  const dialog = /** @type {HTMLDialogElement} */ (byId('question'));
  if (dialog.open) return Promise.resolve(undefined);
  const reason = /** @type {HTMLInputElement} */ (
    h('input', { maxlength: MAX_REASON_LENGTH, autocomplete: 'off' })
  );
  const controls = () =>
    /** @type {HTMLInputElement[]} */ ([...dialog.querySelectorAll('input, select, textarea')]);
  const confirm = () => controls().every((control) => control.reportValidity()) && dialog.close('yes');
  const buttons = [
    h('button', { onclick: () => dialog.close(), disabled: '' }, 'Go back'),
    h('button.primary', { onclick: confirm, disabled: '' }, yes),
  ];
  dialog.returnValue = '';
  dialog.replaceChildren(
    h(
      'div',
      { tabindex: -1, autofocus: '' },
      h('h2', { id: 'question-title' }, title),
      h('p', {}, consequence),
      warning && h('p.callout.warn', {}, warning),
      fields,
      h('label', {}, 'Reason (optional, kept in the audit trail)', reason),
      h('div.buttons', {}, buttons),
    ),
  );
  dialog.showModal();
  // The dialog may have been opened by a double click, whose second click would land on one of these buttons.
  setTimeout(() => buttons.forEach((button) => button.removeAttribute('disabled')), ARMING_MS);
  return new Promise(
    (resolve) =>
      (dialog.onclose = () => resolve(dialog.returnValue === 'yes' ? { reason: reason.value } : undefined)),
  );
}

/**
 * Ignores the second click of a double click on any button. If the first click has closed a dialog, the second is
 * ignored whatever lay beneath.
 */
export function ignoreSecondClicks() {
  /** @type {MouseEvent | undefined} */
  let inDialog;
  /** @param {MouseEvent} event */
  const fallsThrough = ({ detail, timeStamp, x, y }) => {
    if (!inDialog || document.querySelector('dialog[open]') || detail === 0) return false;
    // A phone may not count two taps on different elements as a double tap.
    const isNear = Math.hypot(x - inDialog.x, y - inDialog.y) < TAP_RADIUS;
    return detail > 1 || (isNear && timeStamp - inDialog.timeStamp < ARMING_MS);
  };
  /** @param {MouseEvent} event */
  const ignore = (event) => {
    const target = /** @type {Element} */ (event.target);
    if (fallsThrough(event) || (event.detail > 1 && target.closest('button'))) {
      event.stopPropagation();
      event.preventDefault();
    } else if (event.type === 'click') inDialog = target.closest('dialog') ? event : undefined;
  };
  addEventListener('mousedown', ignore, true);
  addEventListener('click', ignore, true);
}
