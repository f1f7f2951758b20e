const SVG_TAGS = new Set(['svg', 'path', 'rect', 'line']);

/** Makes an element. Children that are not nodes become text, so stored text can never turn into markup. */
export function h(tag, attributes, ...children) {
  const element = SVG_TAGS.has(tag)
    ? document.createElementNS('http://www.w3.org/2000/svg', tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') element[name] = value;
    else if (isShown(value)) element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity).filter(isShown));
  return element;
}

/**
 * Gives `shown` the children of `wanted`, keeping the nodes that are already there, and with them the focus, the
 * selection and what is unfolded. A `data-key` ties a row to its subject, so a button never changes its meaning.
 */
export function patch(shown, wanted) {
  const spare = [...shown.childNodes];
  const children = [...wanted.childNodes].map((child) => {
    const index = spare.findIndex(
      (old) => old.nodeName === child.nodeName && old.dataset?.key === child.dataset?.key,
    );
    return index < 0 ? child : update(spare.splice(index, 1)[0], child);
  });
  for (const old of spare) old.remove();
  for (const [index, child] of children.entries()) {
    if (shown.childNodes[index] !== child) shown.insertBefore(child, shown.childNodes[index] ?? null);
  }
}

function update(old, fresh) {
  if (old.nodeType === Node.TEXT_NODE) {
    if (old.data !== fresh.data) old.data = fresh.data;
    return old;
  }
  for (const name of old.getAttributeNames()) {
    if (name !== 'open' && !fresh.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  old.onclick = fresh.onclick;
  patch(old, fresh);
  return old;
}

function isShown(value) {
  return value !== undefined && value !== null && value !== false;
}
