import { h } from '../dom.js';

/** Tones are good, warn, bad and plain. */
export function badge(tone, text) {
  return h('span', { class: `badge ${tone}` }, text);
}

export function button(label, onclick) {
  return h('button', { 'data-key': label, onclick }, label);
}

/** One of a few. Each option is `{ label, tone, chosen, onclick }`. */
export function choice(name, options) {
  const toButton = ({ label, tone, chosen, onclick }) =>
    h(
      'button',
      { class: tone, 'aria-pressed': String(chosen), onclick: chosen ? undefined : onclick },
      label,
    );
  return h('div', { class: 'choice', role: 'group', 'aria-label': name }, options.map(toButton));
}

export function meter(label, { value, max, text, tone }) {
  const share = max > 0 ? Math.min(value / max, 1) : 0;
  return h(
    'div',
    { class: `meter ${tone}` },
    h('span', {}, label),
    h('b', {}, text),
    h(
      'svg',
      { role: 'meter', 'aria-label': label, 'aria-valuenow': value, 'aria-valuemax': max },
      h('rect', { width: `${share * 100}%`, height: '100%' }),
    ),
  );
}

export function panel(title, note, ...content) {
  return h(
    'section',
    { class: 'card', 'data-key': title, 'aria-label': title },
    h('header', {}, h('h3', {}, title), h('span', { class: 'note' }, note)),
    content,
  );
}

export function nothing(text) {
  return h('p', { class: 'nothing' }, text);
}

/** Each row is its key, followed by its cells. */
export function table(headings, rows) {
  const toRow = ([key, ...cells]) =>
    h(
      'tr',
      { 'data-key': key },
      cells.map((cell) => h('td', {}, cell)),
    );
  return h(
    'div',
    { class: 'scrolls' },
    h(
      'table',
      {},
      h(
        'thead',
        {},
        h(
          'tr',
          {},
          headings.map((heading) => h('th', {}, heading)),
        ),
      ),
      h('tbody', {}, rows.map(toRow)),
    ),
  );
}

/** A row that unfolds. */
export function fold(key, summary, ...content) {
  return h(
    'details',
    { 'data-key': key },
    h('summary', {}, summary),
    h('div', { class: 'unfolded' }, content),
  );
}
