/** @import { Overview, ProviderHealth } from '../../src/admin/api.ts' */
import { actionHandler } from '../actions.js';
import { h } from '../dom.js';
import { fromNow } from '../format.js';
import { badge, because, choice, meter, note } from '../widgets/basics.js';
import { trafficCharts } from '../widgets/chart.js';

/** @typedef {Overview['upstreams'][number]['providers'][number]} Provider */
/** @typedef {Overview['standIns'][number]} StandIn */

const CONDITIONS = /** @type {const} */ ([
  ['healthy', 'plain'],
  ['slow', 'warn'],
  ['failing', 'bad'],
  ['dead', 'bad'],
]);

const MODES = /** @type {const} */ ([
  ['automatic', 'Auto', 'plain', undefined],
  ['open', 'Open', 'bad', 'Every replica will refuse calls to it'],
  ['closed', 'Closed', 'warn', 'Every replica will call it however often it fails'],
]);

/** @param {Overview} status */
export function upstreams({ upstreams: all, health, history, standIns }) {
  return all.map(({ name, providers, retryBudget: { allowed, used } }, index) => {
    const own = health[index];
    const traffic = history.upstreams[name];
    const left = Math.max(allowed - used, 0);
    if (!own || !traffic) return undefined;
    const budget = meter('Retry budget', {
      value: left,
      max: allowed,
      text: `${left} / ${allowed}`,
      tone: used > 0 ? 'warn' : 'accent',
    });
    return h(
      `section.card.upstream.${own.tone}`,
      { 'data-key': name, 'aria-label': name },
      h('header', {}, h('h3', {}, name), badge(own.tone, own.label), budget),
      trafficCharts(traffic, 'Calls'),
      own.providers.map((seen, place) => {
        const standIn = standIns.find((each) => each.upstream === name && each.provider === place);
        return providers[place] && provider(name, providers[place], seen, standIn);
      }),
    );
  });
}

/** @param {string} upstream @param {Provider} provider @param {ProviderHealth} health @param {StandIn | undefined} standIn */
function provider(upstream, { name, breaker, bulkhead, tenants }, health, standIn) {
  const { tone, label, failureRate, cause } = health;
  const { inUse, limit, waiting } = bulkhead;
  const slots = `${inUse} / ${limit}${waiting > 0 ? ` +${waiting}` : ''}`;
  const automatic = tenants
    ? `${tenants.inTrouble} of ${tenants.active} tenants in trouble`
    : `breaker ${breaker.state}`;
  const state = breaker.mode === 'automatic' ? automatic : `forced ${breaker.state}`;
  return h(
    'div.row',
    { 'data-key': name, role: 'group', 'aria-label': name },
    h(
      'div.gauges',
      { 'data-key': 'gauges' },
      h(
        'div.identity',
        {},
        h('code', {}, name),
        h('span', {}, h(`span.key.${tone}`, {}, label), note(` · ${state}`)),
      ),
      meter('Failure rate', {
        value: failureRate,
        max: 1,
        text: `${Math.round(failureRate * 100)}%`,
        tone: 'bad',
      }),
      meter('Bulkhead', { value: inUse, max: limit, text: slots, tone: inUse >= limit ? 'warn' : 'accent' }),
    ),
    h(
      'div.switches',
      { 'data-key': 'switches' },
      breakerSwitch(upstream, name, breaker.mode),
      standIn && sandboxSwitch(standIn),
    ),
    label === 'troubled for some tenants' ? undefined : because(cause),
    health.tenants?.map(tenantInTrouble),
  );
}

/** @param {NonNullable<ProviderHealth['tenants']>[number]} trouble */
function tenantInTrouble({ tenant, breaker, problem, at }) {
  return h(
    'p.cause',
    { 'data-key': `tenant ${tenant}` },
    h('code', {}, tenant),
    `: ${problem} `,
    note(`· breaker ${breaker} · ${fromNow(at)}`),
  );
}

/** @param {string} upstream @param {string} provider @param {Provider['breaker']['mode']} current */
function breakerSwitch(upstream, provider, current) {
  const options = MODES.map(([mode, label, tone, consequence]) => {
    const question = consequence && {
      title: `Force ${upstream} ${mode} at ${provider}?`,
      consequence: `${consequence}, until the breaker is set back to Auto.`,
      yes: `Force ${mode}`,
    };
    return {
      label,
      tone,
      chosen: mode === current,
      onclick: actionHandler('force-breaker', { upstream, provider, mode }, question),
    };
  });
  return choice('Breaker', options);
}

/** @param {StandIn} standIn */
function sandboxSwitch({ upstream, provider, condition: current }) {
  const options = CONDITIONS.map(([condition, tone]) => {
    const onclick = actionHandler('set-sandbox', { upstream, provider, condition });
    return { label: condition, tone, chosen: condition === current, onclick };
  });
  return choice('Sandbox', options);
}
