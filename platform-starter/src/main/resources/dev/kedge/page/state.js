// What the bolts hold, in all replicas.

import { dateTime, h, pill, table } from './dom.js';
import { field, input, select } from './forms.js';
import { operationButton } from './operations.js';
import { Pager } from './pager.js';

const pager = new Pager('/state', 'entries');

/** The kinds of rows that hold others, which a look-up of their key lists. */
const HOLDERS = ['map', 'sessions', 'slices', 'join'];
const HELD = ['entry', 'session', 'slice', 'tuple'];

const boltsOf = (scope) => scope.components.filter((each) => each.state);

function list({ entries }, report) {
  const { bolt, key } = pager.query;
  const join = report.components.find((each) => each.name === bolt)?.state?.kind === 'join';
  const opener = (row) => key == null && HOLDERS.includes(row.kind)
    && h('button', { class: 'action', 'data-do': 'lookUp', 'data-bolt': bolt, 'data-state-key': row.key || '""' }, 'Open');
  return table(entries, key == null ? `${bolt} holds nothing.` : `${bolt} holds nothing for this key.`, [
    ['Key', 'wrap', (row) => h('code', null, row.key)],
    ['Kind', null, (row) => pill(row.kind)],
    entries.some((row) => row.name) && [join ? 'Input' : 'Entry', 'wrap', (row) => row.name && h('code', null, row.name)],
    ['Value', 'text', (row) => (row.value ? h('code', null, row.value) : opener(row))],
    entries.some((row) => row.windowStart) && [join ? 'Event time' : 'Window from', 'muted', (row) => row.windowStart && dateTime(row.windowStart)],
    entries.some((row) => row.due) && ['Due', 'muted', (row) => row.due && dateTime(row.due)],
    ['', null, (row) => report.writable && !HELD.includes(row.kind) && operationButton('clear-state', { bolt, key: row.key || '""' }, 'Clear key')],
  ].filter(Boolean));
}

export const STATE = {
  name: 'State',
  pager,
  count: () => 0,
  offered: (scope) => boltsOf(scope).length > 0,
  firstQuery: (scope, report) => (report.valuesShown ? { bolt: boltsOf(scope)[0].name } : null),
  draw(scope, report) {
    if (!pager.query) return h('p', { class: 'empty' }, 'State is hidden. See management.endpoint.topology.show-values.');
    const label = ({ name, state }) => (state.keyFields.length > 0 ? `${name}, by ${state.keyFields.join(', ')}` : name);
    return [
      h('form', { 'data-submit': 'search' },
        field('Bolt', select('bolt', boltsOf(scope).map((bolt) => [bolt.name, label(bolt)]), pager.query.bolt)),
        field('Key; several fields as a JSON array', input('key', { placeholder: 'all keys' })),
        h('button', { class: 'action' }, 'Look up')),
      pager.draw((page) => list(page, report)),
    ];
  },
};
