// A list that the endpoint gives in pages. It is read when asked for, and never polled.

import { read } from './api.js';
import { count, h } from './dom.js';

const PATIENCE_MILLIS = 60_000;

export class Pager {
  /** The parameters of the list that is shown. */
  query;
  page;

  #path;
  #error;
  #loading;

  /** The cursor of each page up to this one. */
  #trail = [];

  constructor(path) {
    this.#path = path;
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

  async #load(trail) {
    const request = read(this.#path, { ...this.query, after: trail.at(-1) }, PATIENCE_MILLIS);
    this.#loading = request;
    const [page, error] = await request.then((answer) => [answer], (failure) => [null, failure]);
    if (this.#loading !== request) return;
    [this.page, this.#error, this.#trail, this.#loading] = [page, error, trail, null];
  }

  /** A bar with the buttons that turn the page and any others, and then what `drawPage` makes of the page. */
  draw(drawPage, ...buttons) {
    const turn = (direction, label, possible) =>
      h('button', { class: 'action', 'data-do': 'turn', 'data-direction': direction, disabled: !possible || this.#loading != null }, label);
    return [
      h('div', { class: 'buttons' }, buttons,
        h('small', { role: 'status' }, this.#loading ? 'Reading…' : this.page && `Page ${count(this.#trail.length)}`),
        turn('previous', 'Previous', this.#trail.length > 1), turn('next', 'Next', this.page?.next)),
      this.page ? drawPage(this.page) : !this.#loading && this.#error && h('p', { class: 'empty bad' }, this.#error.message),
    ];
  }
}
