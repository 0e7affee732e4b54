// The one dialog, which holds still while the page goes on.

import { h, render } from './dom.js';

const dialog = document.getElementById('dialog');

/** Opens the dialog. Returns what gives it another body, which is not seen once it has been opened for something else. */
export function show(title, subtitle, ...body) {
  const content = h('div', { class: 'body' }, body);
  dialog.replaceChildren(
    h('div', { class: 'scope' },
      h('h2', { id: 'dialog-title' }, title), h('small', null, subtitle), h('button', { class: 'action', 'data-do': 'close' }, 'Close')),
    content);
  if (!dialog.open) dialog.showModal();
  return (...next) => render(content, next);
}

export const close = () => dialog.close();
