// The fields of forms, and what they are given.

import { dateTime, h } from './dom.js';

export const field = (label, control) => h('label', null, h('small', null, label), control);
export const input = (name, attributes) => h('input', { name, autocomplete: 'off', ...attributes });

/** Takes and shows a local time. */
export const timeInput = (name, time) => input(name, { type: 'datetime-local', step: 1, value: time && dateTime(time).replace(' ', 'T') });

/** Each option is [value, text]. */
export const select = (name, options, chosen) =>
  h('select', { name }, options.map(([value, text]) => h('option', { value, selected: value === chosen }, text)));

function valueOf({ type, value }) {
  if (value === '') return undefined;
  return type === 'datetime-local' ? new Date(value).toISOString() : value;
}

/** By name; undefined for a field that is empty. */
export const valuesOf = (form) => Object.fromEntries([...form.querySelectorAll('[name]')].map((control) => [control.name, valueOf(control)]));
