// Building and updating elements, and formatting numbers. Strings only ever become text nodes or attribute values.

/** These would make a key or an error read in another order than it has, so they are spelt out. */
const DIRECTION_MARKS = /\p{Bidi_Control}/gu;

const spelt = (child) => (typeof child === 'string'
  ? child.replace(DIRECTION_MARKS, (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, '0')}`)
  : child);

export function h(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (value != null && value !== false) element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity).filter((child) => child != null && child !== false).map(spelt));
  return element;
}

/** Gives an element these children, changing only what differs, so that focus and scrolling last. Another `data-key` is another element. */
export function render(parent, ...children) {
  patchChildren(parent, h('div', null, children));
}

function patchChildren(parent, wanted) {
  const next = [...wanted.childNodes];
  next.forEach((node, index) => {
    const current = parent.childNodes[index];
    if (!current) parent.append(node);
    else if (current.nodeName !== node.nodeName || current.dataset?.key !== node.dataset?.key) current.replaceWith(node);
    else if (node.nodeType !== Node.TEXT_NODE) patchElement(current, node);
    else if (current.data !== node.data) current.data = node.data;
  });
  while (parent.childNodes.length > next.length) parent.lastChild.remove();
}

function patchElement(current, wanted) {
  current.getAttributeNames().filter((name) => !wanted.hasAttribute(name)).forEach((name) => current.removeAttribute(name));
  for (const { name, value } of wanted.attributes) {
    if (current.getAttribute(name) !== value) current.setAttribute(name, value);
  }
  patchChildren(current, wanted);
}

/** Whether the user points at an element, has the keyboard's focus in it, or has selected some of its text. */
export const isInUse = (element) => element != null
  && (element.matches(':hover, :has(:focus-visible)') || (!getSelection().isCollapsed && getSelection().containsNode(element, true)));

export const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });
const short = new Intl.NumberFormat('en', { maximumSignificantDigits: 2 });

export const count = (number) => Math.round(number).toLocaleString('en');
export const amount = (number) => (number < 10 ? short : compact).format(number);
export const rate = (number) => `${amount(number)}/s`;
export const percent = (share) => (share > 0 && share < 0.005 ? '<1%' : `${Math.round(share * 100)}%`);
export const clock = (time) => new Date(time).toLocaleTimeString('en-GB');
export const dateTime = (time) => new Date(time).toLocaleString('sv-SE');
export const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? '' : 's'}`;

export function duration(millis) {
  if (millis == null) return '–';
  const units = [[86_400_000, 'd'], [3_600_000, 'h'], [60_000, 'min'], [1000, 's'], [1, 'ms'], [0.001, 'µs']];
  const [size, unit] = units.find(([each]) => millis >= each) ?? units.at(-1);
  return millis === 0 ? '0' : `${amount(millis < 10 * size ? millis / size : Math.round(millis / size))} ${unit}`;
}

export const pill = (text, tone) => h('span', { class: `pill ${tone ?? ''}` }, text);

export const gauge = (share, tone) =>
  h('span', { class: 'gauge' }, h('i', { class: tone, style: `width:${Math.min(100, share * 100).toFixed(1)}%` }));

export const loadTone = (share) => (share >= 0.9 ? 'bad' : share >= 0.7 ? 'warn' : null);

/** Each column is [heading, class, cell of a row]. */
export function table(rows, whenEmpty, columns) {
  if (rows.length === 0) return h('p', { class: 'empty' }, whenEmpty);
  return h('table', null,
    h('thead', null, h('tr', null, columns.map(([heading, style]) => h('th', { class: style }, heading)))),
    h('tbody', null, rows.map((row) => h('tr', null, columns.map(([heading, style, cell]) =>
      h('td', { class: style, 'data-label': typeof heading === 'string' && heading }, h('div', null, cell(row))))))));
}
