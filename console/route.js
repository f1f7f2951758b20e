// The current view is kept in the address, so that a reload, a bookmark or a shared link opens the same view.
/** @import { Query } from '../src/admin/api.ts' */
import { queryText } from './api.js';

const SCROLL = 'breakwater.scroll';

/** @typedef {{ view: 'overview' | 'runs' | 'run' | 'findings', id: string, query: Record<string, string> }} Route */

/** @returns {Route} */
export function currentRoute() {
  const [, list, id = '', search] =
    /^#\/?(runs|findings)?(?:\/([^?]*))?[^?]*(\?.*)?$/s.exec(location.hash) ?? [];
  const query = Object.fromEntries(new URLSearchParams(search));
  const view = /** @type {Route['view']} */ (list === 'runs' && id ? 'run' : (list ?? 'overview'));
  return { view, id: decoded(id), query };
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

/** @param {Query} [filter] */
export const toFindings = (filter = {}) => `#/findings${queryText(filter)}`;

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
  if (kept !== undefined || !showSection(query.section)) scrollTo(0, kept ?? 0);
}

/**
 * Moves the view and the focus to a section of the overview. Returns false if there is none.
 * @param {string | undefined} id
 */
export function showSection(id = '') {
  const section = document.getElementById(id);
  section?.scrollIntoView();
  section?.focus({ preventScroll: true });
  return section !== null;
}
