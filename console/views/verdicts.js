import { diagnose } from '../diagnosis.js';
import { h } from '../dom.js';
import { amount, counted, duration, listOf, sumOf } from '../format.js';
import { recently } from '../traffic.js';

/** A healthy saga is pending too, for the moment that its steps take. */
const WAITING_AFTER_MS = 2000;

/** The three things to know first. */
export function verdicts(status) {
  return h(
    'div',
    { class: 'verdicts' },
    verdict('Upstreams', 'upstreams', onUpstreams(status)),
    status.database && verdict('Money', 'money', onMoney(status.workflows)),
    verdict('Gateway', 'replica', onGateway(status)),
  );
}

function verdict(subject, section, [tone, headline, detail]) {
  return h(
    'a',
    { class: `card verdict ${tone}`, href: `#${section}`, 'data-key': subject },
    h('span', { class: 'subject' }, subject),
    h('strong', {}, headline),
    h('p', {}, detail),
  );
}

function onUpstreams(status) {
  const all = status.upstreams.map((upstream) => diagnose(status, upstream));
  const [worst, ...others] = ['bad', 'warn'].flatMap((tone) => all.filter((each) => each.tone === tone));
  if (!worst)
    return ['good', 'All healthy', `${counted(all.length, 'upstream')}, with every breaker closed.`];
  const phrase = ({ name, label }) => `${name} is ${label}`;
  return [
    worst.tone,
    phrase(worst),
    [worst.response, others.length > 0 && ` Also, ${listOf(others.map(phrase))}.`],
  ];
}

function onMoney(workflows) {
  if (!workflows)
    return ['bad', 'Not known', 'Sagas and tasks are kept in the database, which is not answering.'];
  const { sagaTotals, sagas, openFindings, queues } = workflows;
  const forPerson = [
    [sumOf(sagaTotals, 'parked'), 'parked saga'],
    [openFindings, 'open finding'],
    [sumOf(queues, 'deadLetters'), 'dead letter'],
  ].filter(([count]) => count > 0);
  if (forPerson.length > 0) {
    return ['bad', 'Needs an operator', `${listOf(forPerson.map(([count, noun]) => counted(count, noun)))}.`];
  }

  const oldestMs = Math.max(0, ...sagaTotals.map((totals) => totals.oldestMs));
  if (oldestMs < WAITING_AFTER_MS)
    return ['good', 'Nothing in doubt', 'No saga is waiting, and no mismatch is open.'];
  const inDoubt = sagas.filter((saga) => saga.inDoubt).length;
  const pending = sumOf(sagaTotals, 'pending');
  const atLeast = pending > sagas.length ? 'At least ' : '';
  const doubt = inDoubt > 0 && `${atLeast}${counted(inDoubt, 'write')} of unknown outcome. `;
  return [
    'warn',
    `${counted(pending, 'saga')} waiting`,
    [doubt, `They resume by themselves; the oldest began ${duration(oldestMs)} ago.`],
  ];
}

function onGateway({ gateway, database, history }) {
  const { rate, refused, errorShare, p95Ms } = recently(history.requests);
  if (database?.reachable === false)
    return ['bad', 'Database unreachable', 'Readiness fails until it is back. Nothing needs restarting.'];
  if (gateway?.draining)
    return ['warn', 'Draining', `${counted(gateway.inFlight, 'request')} left to answer.`];
  if (refused > 0)
    return ['warn', 'Shedding load', `${amount(refused)} requests a second get 503 and Retry-After.`];
  if (p95Ms === undefined) return ['good', 'Ready', 'No requests in the last few seconds.'];
  const answers = `${Math.floor((1 - errorShare) * 100)}% are answered in full, and 95% within ${duration(p95Ms)}.`;
  return [errorShare > 0.05 ? 'warn' : 'good', `${amount(rate)} requests a second`, answers];
}
