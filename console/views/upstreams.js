import { acting } from '../act.js';
import { diagnose } from '../diagnosis.js';
import { h } from '../dom.js';
import { secondsOf } from '../traffic.js';
import { badge, choice, meter } from '../widgets/basics.js';
import { trafficCharts } from '../widgets/chart.js';

const STATE_TONES = { closed: 'good', 'half-open': 'warn', open: 'bad' };
const CONDITION_TONES = { healthy: 'plain', slow: 'warn', failing: 'bad', dead: 'bad' };

const MODES = [
  { mode: 'automatic', label: 'Auto', tone: 'plain' },
  { mode: 'open', label: 'Open', tone: 'bad', consequence: 'Every replica will refuse calls to it' },
  {
    mode: 'closed',
    label: 'Closed',
    tone: 'warn',
    consequence: 'Every replica will call it however often it fails',
  },
];

export function upstreams(status) {
  return status.upstreams.map((upstream) => {
    const { name, providers, retryBudget } = upstream;
    const { tone, label } = diagnose(status, upstream);
    const lastProblem = tone !== 'good' && status.history.upstreams[name]?.lastProblem;
    const standInAt = (index) =>
      status.standIns.find((each) => each.upstream === name && each.provider === index);
    return h(
      'section',
      { class: `card upstream ${tone}`, 'data-key': name, 'aria-label': name },
      h(
        'header',
        {},
        h('h3', {}, name),
        badge(tone, label),
        h('span', { class: 'note' }, lastProblem && `Last failure: ${lastProblem}`),
        budget(retryBudget),
      ),
      trafficCharts(secondsOf(status, name), 'Calls'),
      providers.map((each, index) => provider(name, each, standInAt(index))),
    );
  });
}

function budget({ allowed, used }) {
  const left = Math.max(allowed - used, 0);
  return meter('Retry budget', {
    value: left,
    max: allowed,
    text: `${left} / ${allowed}`,
    tone: used > 0 ? 'warn' : 'accent',
  });
}

function provider(upstream, { name, breaker, bulkhead }, standIn) {
  const { inUse, limit, waiting } = bulkhead;
  const slots = `${inUse} / ${limit}${waiting > 0 ? ` +${waiting}` : ''}`;
  return h(
    'div',
    { class: 'provider', 'data-key': name, role: 'group', 'aria-label': name },
    h(
      'div',
      { class: 'gauges' },
      h(
        'div',
        { class: 'identity' },
        h('code', { title: name }, name),
        h(
          'span',
          { class: `key ${STATE_TONES[breaker.state]}` },
          `${breaker.mode === 'automatic' ? 'breaker' : 'forced'} ${breaker.state}`,
        ),
      ),
      failures(breaker),
      meter('Bulkhead', { value: inUse, max: limit, text: slots, tone: inUse >= limit ? 'warn' : 'accent' }),
    ),
    h(
      'div',
      { class: 'switches' },
      h('div', {}, h('span', {}, 'Breaker'), breakerSwitch(upstream, name, breaker)),
      standIn && h('div', {}, h('span', {}, 'Sandbox'), sandboxSwitch(standIn)),
    ),
  );
}

/** What the breaker decides by. It counts only while it is closed. */
function failures({ state, mode, failureRate }) {
  const reading =
    state === 'closed'
      ? { value: failureRate, text: `${Math.round(failureRate * 100)}%` }
      : { value: 1, text: mode === 'open' ? 'cut off' : 'tripped' };
  return meter('Failure rate', { ...reading, max: 1, tone: 'bad' });
}

function breakerSwitch(upstream, provider, breaker) {
  const toOption = ({ mode, label, tone, consequence }) => {
    const question = consequence && {
      title: `Force ${upstream} ${mode} at ${provider}?`,
      consequence: `${consequence}, until the breaker is set back to Auto.`,
      yes: `Force ${mode}`,
    };
    const onclick = acting(
      'force-breaker',
      { upstream, provider, mode },
      { question, done: `The breaker of ${upstream} is now ${mode}.` },
    );
    return { label, tone, chosen: mode === breaker.mode, onclick };
  };
  return choice('Breaker', MODES.map(toOption));
}

function sandboxSwitch({ upstream, provider, condition: current }) {
  const toOption = ([condition, tone]) => {
    const onclick = acting(
      'set-sandbox',
      { upstream, provider, condition },
      { done: `The stand-in for ${upstream} is now ${condition}.` },
    );
    return { label: condition, tone, chosen: condition === current, onclick };
  };
  return choice('Sandbox', Object.entries(CONDITION_TONES).map(toOption));
}
