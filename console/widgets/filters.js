/** @import { Attributes, Content } from '../dom.js' */
import { h } from '../dom.js';
import { pageLink } from './basics.js';

/** @typedef {(query: Record<string, string>) => string} ToAddress */

export const SEARCH_FIELD = {
  type: 'search',
  autocomplete: 'off',
  autocapitalize: 'none',
  spellcheck: 'false',
};

/**
 * A submit handler that puts the form's fields into the address.
 * @param {ToAddress} to
 */
export function searching(to) {
  /** @param {Event & { currentTarget: HTMLFormElement }} event */
  return (event) => {
    event.preventDefault();
    location.hash = to(
      /** @type {Record<string, string>} */ (Object.fromEntries(new FormData(event.currentTarget))),
    );
  };
}

/** @param {ToAddress} to @param {Record<string, string>} filter @param {Content[]} fields */
export function filterForm(to, filter, ...fields) {
  const attributes = { role: 'search', onsubmit: searching(to), 'data-key': to(filter) };
  return h('form.filters', attributes, fields, h('button.primary', {}, 'Search'));
}

/** @param {string} label @param {string} name @param {string | undefined} value @param {Attributes} [more] */
export function textFilter(label, name, value, more) {
  return h('label', {}, label, h('input', { ...SEARCH_FIELD, name, value, ...more }));
}

/** @param {string} label @param {string} name @param {string | undefined} chosen @param {Record<string, string>} choices */
export function choiceFilter(label, name, chosen, choices) {
  /** @param {Event & { currentTarget: HTMLSelectElement }} event */
  const onchange = (event) => event.currentTarget.form?.requestSubmit();
  const options = Object.entries(choices).map(([value, text]) =>
    h('option', { value, selected: value === chosen && '' }, text),
  );
  return h('label', {}, label, h('select', { name, 'aria-label': label, onchange }, options));
}

/** @param {ToAddress} to @param {Record<string, string>} query @param {string | null | undefined} next */
export function pageLinks(to, { after, ...filter }, next) {
  return (
    (after || next) &&
    h(
      'p.row.pages',
      { 'data-key': 'pages' },
      after ? pageLink(to(filter), '← Newest') : h('span', {}),
      next && pageLink(to({ ...filter, after: next }), 'Older →'),
    )
  );
}
