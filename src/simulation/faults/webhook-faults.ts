import type { Recorder } from '../recorder.ts';
import { spell } from '../story.ts';

/**
 * Delivers a webhook that a stand-in sends. Without a fault, it arrives once the work that is ready has been done.
 * `overtake` holds back the answer of the call that has caused it.
 */
export async function deliverWebhook(
  recorder: Recorder,
  name: string,
  deliver: () => Promise<unknown>,
  overtake: () => void,
): Promise<unknown> {
  const { world, action } = recorder;
  const fault = recorder.faultAt('webhook', `webhook ${name}`, action);
  if (fault) recorder.strike(fault);
  const subject = `the webhook ${name}`;
  const arrive = (text: string): Promise<unknown> => {
    recorder.disturb();
    recorder.note(action, `${subject} ${text}`, fault !== undefined);
    return deliver();
  };

  if (fault?.fault === 'early webhook') {
    overtake();
    await world.pause(subject, action);
    return arrive('arrives before that answer');
  }
  await world.idle(action);
  if (fault?.fault === 'lost webhook') return recorder.note(action, `${subject} is lost`, true);
  if (fault?.fault === 'late webhook') {
    recorder.note(action, `${subject} is held up for ${spell(fault.ms)}`, true);
    await world.sleep(fault.ms);
  }
  await arrive('arrives');
  if (fault?.fault !== 'duplicate webhook') return undefined;
  await world.pause(subject, action);
  return arrive('arrives a second time');
}
