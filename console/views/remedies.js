/** @import { Remedy, ShownRun } from '../../src/admin/api.ts' */
import { ask, tell } from '../act.js';
import { read, Refusal, send } from '../api.js';
import { h } from '../dom.js';

const CHANGED = 409;

/** Each button holds the state that is on the screen, and so does the question that it opens. @param {ShownRun} run */
export function remedies(run) {
  const buttons = run.remedies.map((remedy) =>
    h(
      'button',
      { 'data-key': remedy.label + remedy.signal?.key, onclick: () => apply(run, remedy) },
      remedy.label,
    ),
  );
  return buttons.length > 0 && h('div.buttons', { 'data-key': 'remedies' }, buttons);
}

/** @param {ShownRun} run @param {Remedy} remedy */
async function apply({ id, state, undoing }, { name, label, question: title, consequence, warning, signal }) {
  const value = valueField();
  const takesValue = signal !== undefined || (name === 'done' && !undoing);
  const fields = takesValue
    ? [signal && h('p.note', {}, 'Key: ', h('code', {}, signal.key)), h('label', {}, 'Value, as JSON', value)]
    : undefined;
  if (!(await ask({ title, consequence, warning, fields, yes: label }))) return;
  const decision = { id, state };
  switch (name) {
    case 'resume':
      return tell(await send('resume-run', decision));
    case 'done':
    case 'not-done':
      return tell(await send('resolve-run', { ...decision, verdict: name, value: value.value }));
    case 'cancel':
      return cancel(decision);
    case 'signal':
      return tell(
        await send('signal-run', {
          ...decision,
          signal: signal?.name ?? '',
          key: signal?.key,
          value: value.value,
        }),
      );
    case 'retry':
    case 'resend':
      return tell(await send('retry-dead-letter', { ...decision, resend: name === 'resend' }));
    case 'discard':
      return tell(await send('discard-dead-letter', decision));
  }
}

/** A run that keeps moving would outrun every question. @param {{ id: string, state: string }} decision */
async function cancel({ id, state }) {
  const outcome = await send('cancel-run', { id, state });
  tell(outcome);
  const run =
    outcome instanceof Refusal && outcome.status === CHANGED && (await read('run', { id, limit: 1 }));
  const remedy = run && !(run instanceof Refusal) && run.remedies.find(({ name }) => name === 'cancel');
  if (!remedy) return;
  const question = {
    ...remedy,
    title: 'It has moved on. Cancel it wherever it is?',
    consequence: `${run.says} ${remedy.consequence}`,
  };
  if (await ask({ ...question, yes: 'Cancel it anyway' })) tell(await send('cancel-run', { id }));
}

function valueField() {
  const oninput = () => {
    try {
      JSON.parse(field.value.trim() || 'null');
      field.setCustomValidity('');
    } catch {
      field.setCustomValidity('This must be JSON, such as {"paid": true}, or empty for no value.');
    }
  };
  const attributes = {
    rows: 3,
    spellcheck: 'false',
    autocapitalize: 'none',
    placeholder: 'Empty for no value',
    oninput,
  };
  const field = /** @type {HTMLTextAreaElement} */ (h('textarea', attributes));
  return field;
}
