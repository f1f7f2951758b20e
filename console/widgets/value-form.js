/** @import { ValueField } from '../../src/admin/api.ts' */
import { h } from '../dom.js';
import { note } from './basics.js';

/**
 * `read` gives JSON text, or '' for nothing. The text is put together by hand, so that a long number keeps its digits.
 * @typedef {{ content: import('../dom.js').Content, read: () => string }} Form
 */

const PLAIN_TEXT = { autocomplete: 'off', autocapitalize: 'none', spellcheck: 'false' };
const PATTERNS = { text: undefined, integer: '-?(0|[1-9]\\d*)', number: '-?(0|[1-9]\\d*)(\\.\\d+)?' };

/**
 * A form for a signal's value. It can't be sent untouched, because a workflow may read an empty value as a refusal.
 * @param {ValueField} field @returns {Form}
 */
export function signalForm(field) {
  const form = valueForm(field);
  if (needsInput(field)) return form;
  const box = /** @type {HTMLInputElement} */ (h('input', { type: 'checkbox', required: '' }));
  const consent = h('label.tick', {}, box, 'Send it with nothing filled in');
  const untouched = form.read();
  const oninput = () => consent.toggleAttribute('hidden', (box.disabled = form.read() !== untouched));
  return { ...form, content: h('div.fields', { oninput }, form.content, consent) };
}

/** @param {ValueField} field @returns {boolean} */
function needsInput(field) {
  return field.kind === 'object' ? field.fields.some(needsInput) : field.required;
}

/** @param {ValueField} field @returns {Form} */
export function valueForm(field) {
  const { name, required, description, kind, takes } = field;
  if (kind === 'object') {
    const parts = field.fields.map((each) => ({ key: JSON.stringify(each.name), ...valueForm(each) }));
    const read = () => `{${parts.flatMap(({ key, read }) => (read() ? `${key}:${read()}` : [])).join(',')}}`;
    const fields = [description && note(description), parts.map(({ content }) => content)];
    return {
      read,
      content: name === null ? fields : h('fieldset.fields', {}, h('legend', {}, name), fields),
    };
  }
  const control = /** @type {HTMLInputElement} */ (controlFor(field));
  const title = `${name ?? 'Value'}${kind === 'json' ? ', as JSON' : ''}${required || name === null ? '' : ' (optional)'}`;
  const hint = [description, kind !== 'choice' && takes !== 'JSON' && `Takes ${takes}`]
    .filter(Boolean)
    .join(' · ');
  control.setAttribute('aria-label', title);
  if (hint) control.setAttribute('aria-description', hint);
  control.required = required;
  return {
    content: h('label', {}, title, control, hint && note(hint)),
    read: () => (kind === 'text' ? control.value && JSON.stringify(control.value) : control.value.trim()),
  };
}

/** @param {Exclude<ValueField, { kind: 'object' }>} field */
function controlFor(field) {
  if (field.kind === 'json') return h('textarea', { ...PLAIN_TEXT, rows: 3, oninput: checkJson });
  if (field.kind !== 'choice') return h('input', { ...PLAIN_TEXT, pattern: PATTERNS[field.kind] });
  const options = field.choices.map((value) => h('option', { value }, value));
  return h('select', {}, h('option', { value: '' }, field.required ? 'Choose…' : 'Leave out'), options);
}

/** @param {{ target: HTMLTextAreaElement }} event */
function checkJson({ target }) {
  try {
    if (target.value) JSON.parse(target.value);
    target.setCustomValidity('');
  } catch {
    target.setCustomValidity('This must be JSON.');
  }
}
