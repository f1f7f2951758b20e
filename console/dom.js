/** @typedef {Node | string | number | boolean | null | undefined} Leaf */
/** @typedef {Leaf | readonly Content[]} Content */
/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: never) => unknown)>} Attributes */

const SVG_TAGS = new Set(['svg', 'path', 'rect', 'line']);
const CONTROL_CHARACTERS = /(?![\n\t])[\p{Cc}\p{Bidi_Control}]/gu;
const HANDLERS = /** @type {const} */ (['onclick', 'onsubmit', 'onchange']);

/**
 * Makes an element from a tag with its classes, such as `p.note`. Children that are not nodes become text, so stored
 * text can never turn into markup.
 * @param {string} selector @param {Attributes} attributes @param {Content[]} children
 */
export function h(selector, attributes, ...children) {
  const [tag = '', ...classes] = selector.split('.');
  const element = SVG_TAGS.has(tag)
    ? document.createElementNS('http://www.w3.org/2000/svg', tag)
    : document.createElement(tag);
  if (classes.length > 0) element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') Object.assign(element, { [name]: value });
    else if (isShown(value)) element.setAttribute(name, String(value));
  }
  append(element, children);
  return element;
}

/**
 * Escapes control characters, so that stored text can't reverse the words after it or imitate other text.
 * @param {string} text
 */
function printable(text) {
  return text.replace(CONTROL_CHARACTERS, (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** @param {Element} element @param {Content} content */
function append(element, content) {
  if (Array.isArray(content)) for (const child of content) append(element, child);
  else if (content instanceof Node) element.append(content);
  else if (typeof content === 'string' || typeof content === 'number')
    element.append(printable(String(content)));
}

/**
 * Gives `shown` the children of `wanted`, keeping the nodes that are already there, and with them the focus, the
 * selection and what was typed. A `data-key` ties a row to its subject, so a button never changes its meaning.
 * @param {Node} shown @param {Node} wanted
 */
export function patch(shown, wanted) {
  const spare = Map.groupBy(shown.childNodes, identityOf);
  const children = [...wanted.childNodes].map((child) => {
    const old = spare.get(identityOf(child))?.shift();
    return old ? update(old, child) : child;
  });
  for (const old of [...spare.values()].flat()) old.remove();
  for (const [index, child] of children.entries()) {
    if (shown.childNodes[index] !== child) shown.insertBefore(child, shown.childNodes[index] ?? null);
  }
}

/** @param {Node} node */
function identityOf(node) {
  return `${node.nodeName} ${node instanceof Element ? node.getAttribute('data-key') : ''}`;
}

/** @param {ChildNode} old @param {ChildNode} fresh */
function update(old, fresh) {
  if (!(old instanceof Element && fresh instanceof Element)) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return old;
  }
  for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  for (const name of HANDLERS) Reflect.set(old, name, Reflect.get(fresh, name));
  patch(old, fresh);
  return old;
}

/** @param {unknown} value */
function isShown(value) {
  return value !== undefined && value !== null && value !== false;
}

/**
 * Returns one of the elements in index.html.
 * @param {string} id
 */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}
