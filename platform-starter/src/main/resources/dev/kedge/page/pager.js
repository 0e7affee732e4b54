// A list that the endpoint gives in pages. It is read when asked for, and never polled.

import { read } from './api.js';
import { clock, count, h } from './dom.js';

const PATIENCE_MILLIS = 60_000;

export class Pager {
  /** The parameters of the list that is shown. */
  query;
  page;

  #path;
  #rows;
  #error;
  #loading;
  #readAt;

  /** The cursor of each page up to this one. */
  #trail = [];

  /** `rows` names the list in the endpoint's answer. */
  constructor(path, rows) {
    this.#path = path;
    this.#rows = rows;
  }

  search(query) {
    this.query = query;
    this.page = null;
    return query && this.#load([null]);
  }

  turn(direction) {
    return this.#load(direction === 'next' ? [...this.#trail, this.page.next] : this.#trail.slice(0, -1));
  }

  reload() {
    return this.query && this.#load(this.#trail);
  }

  /** A search that has found nothing yet goes on, since one request looks at only so much. */
  async #load(trail) {
    const loading = { scanned: 0 };
    this.#loading = loading;
    let page = { next: trail.at(-1) };
    let error;
    try {
      do {
        page = await read(this.#path, { ...this.query, after: page.next }, PATIENCE_MILLIS);
        loading.scanned += page.scanned ?? 0;
      } while (page[this.#rows].length === 0 && page.next && this.#loading === loading);
    } catch (failure) {
      [page, error] = [null, failure];
    }
    if (this.#loading !== loading) return;
    this.page = page;
    this.#error = error;
    this.#trail = trail;
    this.#readAt = Date.now();
    this.#loading = null;
  }

  #status() {
    if (!this.#loading) return this.page && `Page ${count(this.#trail.length)}, as of ${clock(this.#readAt)}`;
    return this.#loading.scanned > 0 ? `Looked at ${count(this.#loading.scanned)}…` : 'Reading…';
  }

  /** A bar with the buttons that turn the page and any others, and then what `drawPage` makes of the page. */
  draw(drawPage, ...buttons) {
    const turn = (direction, label, possible) =>
      h('button', { class: 'action', 'data-do': 'turn', 'data-direction': direction, disabled: !possible || this.#loading != null }, label);
    return [
      h('div', { class: 'buttons' }, buttons,
        h('small', { role: 'status' }, this.#status()),
        turn('previous', 'Previous', this.#trail.length > 1), turn('next', 'Next', this.page?.next)),
      this.page ? drawPage(this.page) : !this.#loading && this.#error && h('p', { class: 'empty bad' }, this.#error.message),
    ];
  }
}
