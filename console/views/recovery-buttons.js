/** @import { RecoveryAction, ShownRun } from '../../src/admin/api.ts' */
import { confirmAction, showToast } from '../actions.js';
import { read, Refusal, send } from '../api.js';
import { h } from '../dom.js';
import { signalForm, valueForm } from '../widgets/value-form.js';

const CHANGED = 409;

/**
 * Draws the run's recovery buttons. Each sends the state that is on the screen, so it is refused if the run has
 * changed.
 * @param {ShownRun} run
 */
export function recoveryButtons(run) {
  const buttons = run.remedies.map((action) =>
    h(
      'button',
      { 'data-key': action.label + action.signal?.key, onclick: () => apply(run, action) },
      action.label,
    ),
  );
  return buttons.length > 0 && h('div.buttons', { 'data-key': 'remedies' }, buttons);
}

/** @param {ShownRun} run @param {RecoveryAction} action */
async function apply({ id, state }, { name, label, question: title, consequence, warning, signal, value }) {
  const form = value && (signal ? signalForm(value) : valueForm(value));
  const fields = [signal && h('p.note', {}, 'Key: ', h('code', {}, signal.key)), form?.content];
  const answer = await confirmAction({ title, consequence, warning, fields, yes: label });
  if (!answer) return;
  const decision = { id, state, ...answer };
  switch (name) {
    case 'resume':
      return showToast(await send('resume-run', decision));
    case 'done':
    case 'not-done':
      return showToast(await send('resolve-run', { ...decision, verdict: name, value: form?.read() }));
    case 'cancel':
      return cancel(decision);
    case 'signal':
      return showToast(
        await send('signal-run', {
          ...decision,
          signal: signal?.name ?? '',
          key: signal?.key,
          value: form?.read(),
        }),
      );
    case 'retry':
    case 'resend':
      return showToast(await send('retry-dead-letter', { ...decision, resend: name === 'resend' }));
    case 'discard':
      return showToast(await send('discard-dead-letter', decision));
  }
}

/**
 * Cancels a run. If the run has changed meanwhile, it offers to cancel it in any state, as a busy run changes faster
 * than an operator can confirm.
 * @param {{ id: string, state: string, reason: string }} decision
 */
async function cancel({ id, state, reason }) {
  const outcome = await send('cancel-run', { id, state, reason });
  showToast(outcome);
  const run =
    outcome instanceof Refusal && outcome.status === CHANGED && (await read('run', { id, limit: 1 }));
  const action = run && !(run instanceof Refusal) && run.remedies.find(({ name }) => name === 'cancel');
  if (!action) return;
  const question = {
    ...action,
    title: 'It has moved on. Cancel it wherever it is?',
    consequence: `${run.says} ${action.consequence}`,
  };
  const answer = await confirmAction({ ...question, yes: 'Cancel it anyway' });
  if (answer) showToast(await send('cancel-run', { id, reason: answer.reason || reason }));
}
