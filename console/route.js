// The current view is kept in the address, so that a reload, a bookmark or a shared link opens the same view.
/** @import { Query } from '../src/admin/api.ts' */
import { queryText } from './api.js';

const SCROLL = 'breakwater.scroll';

/** @typedef {{ view: 'overview' | 'runs' | 'run', id: string, query: Record<string, string> }} Route */

/** @returns {Route} */
export function currentRoute() {
  const [, runs, id = '', search] = /^#\/?(runs)?(?:\/([^?]*))?[^?]*(\?.*)?$/s.exec(location.hash) ?? [];
  const query = Object.fromEntries(new URLSearchParams(search));
  return { view: runs ? (id ? 'run' : 'runs') : 'overview', id: decoded(id), query };
}

/** @param {string} text */
function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** @param {string} [section] */
export const toOverview = (section) => `#/${queryText({ section })}`;

/** @param {Query} [filter] */
export const toRuns = (filter = {}) => `#/runs${queryText(filter)}`;

/** @param {string} id @param {Query} [query] */
export const toRun = (id, query = {}) => `#/runs/${encodeURIComponent(id)}${queryText(query)}`;

/**
 * Saves the scroll position. The browser can't restore it by itself, because the page is empty until its data arrives.
 */
export function keepScroll() {
  history.scrollRestoration = 'manual';
  let timer = 0;
  const keep = () =>
    document.querySelector('main[data-ready]') && history.replaceState({ [SCROLL]: scrollY }, '');
  addEventListener('scroll', () => {
    clearTimeout(timer);
    timer = window.setTimeout(keep, 100);
  });
  addEventListener('click', keep, true);
  addEventListener('beforeunload', keep);
}

/** @param {Route} route */
export function restoreScroll({ query }) {
  const kept = history.state?.[SCROLL];
  const section = kept === undefined && document.getElementById(query.section ?? '');
  if (section) section.scrollIntoView();
  else scrollTo(0, kept ?? 0);
}
