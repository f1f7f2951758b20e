/** @import { Cause, Tone } from '../../src/admin/api.ts' */
/** @import { Content } from '../dom.js' */
import { h } from '../dom.js';
import { dateAndTime, fromNow, timeOfDay, zoneAt } from '../format.js';

const UNFOLDED = 'breakwater.unfolded';
const MAX_UNFOLDED = 100;

/** @param {Tone | 'accent'} tone @param {string} text */
export function badge(tone, text) {
  return h(`span.badge.${tone}`, {}, text);
}

/** @param {string} label @param {() => unknown} onclick */
export function button(label, onclick) {
  return h('button', { 'data-key': label, onclick }, label);
}

/** @param {string} href @param {Content[]} content */
export function link(href, ...content) {
  return h('a.link', { href }, content);
}

/**
 * A paging link. It is keyed by its label, so that the focus never stays on a link that has become another.
 * @param {string} href @param {string} label
 */
export function pageLink(href, label) {
  return h('a.link', { href, 'data-key': label }, label);
}

/** @param {Content[]} content */
export function note(...content) {
  return h('span.note', {}, content);
}

/** @param {string} iso */
export function moment(iso) {
  return h(
    'time',
    { datetime: iso, title: iso },
    dateAndTime(iso),
    ' ',
    note(`${zoneAt(iso)}, ${fromNow(iso)}`),
  );
}

/** @param {Cause | null | undefined} cause */
export function because(cause) {
  if (!cause) return undefined;
  const time = h(
    'time',
    { datetime: cause.at, title: cause.at },
    `${timeOfDay(cause.at)}, ${fromNow(cause.at)}`,
  );
  return h('p.cause', { 'data-key': 'cause' }, `Cause: ${cause.problem} `, note('at ', time));
}

/**
 * A group of buttons of which one is chosen.
 * @param {string} name @param {{ label: string, tone: Tone, chosen: boolean, onclick: () => unknown }[]} options
 */
export function choice(name, options) {
  const buttons = options.map(({ label, tone, chosen, onclick }) =>
    h(`button.${tone}`, { 'aria-pressed': String(chosen), onclick: chosen ? undefined : onclick }, label),
  );
  return h('div.switch', {}, note(name), h('div.choice', { role: 'group', 'aria-label': name }, buttons));
}

/** @param {string} label @param {{ value: number, max: number, text: string, tone: Tone | 'accent' }} reading */
export function meter(label, { value, max, text, tone }) {
  const share = max > 0 ? Math.min(value / max, 1) : 0;
  const bar = h('rect', { width: `${share * 100}%`, height: '100%' });
  return h(
    `div.meter.${tone}`,
    {},
    h('span', {}, label),
    h('b', {}, text),
    h('svg', { role: 'meter', 'aria-label': label, 'aria-valuenow': value, 'aria-valuemax': max }, bar),
  );
}

/** @param {string} title @param {Content} aside @param {Content[]} content */
export function panel(title, aside, ...content) {
  const header = h('header', {}, h('h3', {}, title), note(aside));
  return h('section.card', { 'data-key': title, 'aria-label': title }, header, content);
}

/** @param {Content} text */
export function nothing(text) {
  return h('p.nothing', {}, text);
}

/**
 * Lists labelled values, and leaves out those that are empty.
 * @param {Record<string, Content>} all
 */
export function facts(all) {
  const given = Object.entries(all).filter(([, value]) => value || value === 0);
  return h(
    'dl.facts',
    {},
    given.map(([name, value]) => h('div', { 'data-key': name }, h('dt', {}, name), h('dd', {}, value))),
  );
}

/** @param {unknown} value */
export function json(value) {
  return h('pre', { tabindex: 0 }, JSON.stringify(value, null, 2));
}

/** @returns {string[]} */
const unfolded = () => JSON.parse(sessionStorage.getItem(UNFOLDED) ?? '[]');

/**
 * A collapsible section that stays open through a reload.
 * @param {string} key @param {string} summary @param {Content} content
 */
export function fold(key, summary, content) {
  const isOpen = unfolded().includes(key);
  const onclick = () => {
    const others = unfolded().filter((each) => each !== key);
    const all = unfolded().includes(key) ? others : [...others, key];
    sessionStorage.setItem(UNFOLDED, JSON.stringify(all.slice(-MAX_UNFOLDED)));
  };
  return h('details', { 'data-key': key, open: isOpen && '' }, h('summary', { onclick }, summary), content);
}
