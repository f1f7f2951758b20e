/** @import { Overview } from '../../src/admin/api.ts' */
import { h } from '../dom.js';
import { duration } from '../format.js';
import { toFindings, toOverview, toRuns } from '../route.js';
import { switchTheme } from '../theme.js';
import { badge, button } from '../widgets/basics.js';

/**
 * @typedef {object} Frame
 * @property {import('../route.js').Route} route
 * @property {Overview | undefined} status
 * @property {number} staleSeconds
 * @property {string} trouble Why the figures are stale, if they are.
 * @property {boolean} isReady
 * @property {(() => void) | undefined} onSignOut
 */

/**
 * Draws the frame around a view. If the gateway doesn't answer, the last figures stay on the page, greyed.
 * @param {Frame} frame @param {import('../dom.js').Content} content
 */
export function page({ route, status, staleSeconds, trouble, isReady, onSignOut }, content) {
  const age = duration(staleSeconds * 1000);
  const runs = route.query.status === 'dead' ? 'Dead letters' : 'Runs';
  const current = { overview: 'Overview', findings: 'Findings', runs, run: 'Runs' }[route.view];
  const hasRuns = !status || status.database;
  const tabs = {
    Overview: toOverview(),
    ...(hasRuns && { Runs: toRuns(), 'Dead letters': toRuns({ status: 'dead' }), Findings: toFindings() }),
  };
  const theme = { 'data-key': 'theme', 'aria-label': 'Switch between light and dark', onclick: switchTheme };
  return [
    h(
      'header.bar',
      {},
      brand(),
      h(
        'nav',
        {},
        Object.entries(tabs).map(([name, href]) =>
          h('a', { href, 'aria-current': name === current && 'page' }, name),
        ),
        onSignOut && button('Sign out', onSignOut),
      ),
      staleSeconds > 0 ? badge('bad', 'stale') : status ? badge('good', 'live') : badge('plain', 'loading'),
      h('button.theme', theme),
    ),
    staleSeconds > 0 &&
      h(
        'p.banner.bad',
        { 'data-key': 'stale' },
        h('b', { role: 'alert' }, trouble),
        isReady && ` These figures are ${age} old.`,
      ),
    h(
      staleSeconds > 0 ? 'main.stale' : 'main',
      { 'data-key': route.view + route.id, 'data-ready': isReady && '', tabindex: -1 },
      content,
    ),
  ];
}

export function brand() {
  return h('h1.brand', {}, h('img', { src: 'logo.svg', alt: '' }), 'Breakwater');
}
