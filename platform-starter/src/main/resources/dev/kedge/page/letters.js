// The dead letters that wait, in all replicas.

import { show } from './dialog.js';
import { count, dateTime, h, table } from './dom.js';
import { field, input, select, timeInput } from './forms.js';
import { labelOf, recordOf, simpleName, sum } from './model.js';
import { operationButton } from './operations.js';
import { Pager } from './pager.js';

const pager = new Pager('/dead-letters', 'letters');

const waitingIn = (spout) => spout.letters.waiting ?? 0;

const spoutsOf = (scope) => scope.components.filter((each) => each.letters);

const errorOf = ({ exception, error }) => (exception && error.startsWith(exception)
  ? simpleName(exception) + error.slice(exception.length)
  : [exception && simpleName(exception), error].filter(Boolean).join(': '));

const writes = (which, suffix) => [
  operationButton('replay', which, `Replay${suffix}`),
  operationButton('discard', which, `Discard${suffix}`),
];

function form(spouts, report) {
  const steps = report.components.map(({ name }) => [name, labelOf(name)]);
  return h('form', { 'data-submit': 'search' },
    field('Spout', select('spout', spouts.map((spout) =>
      [spout.name, `${labelOf(spout.name)} (${spout.letters.waiting == null ? 'not counted' : count(spout.letters.waiting)})`]), pager.query.spout)),
    field('Failed in', select('component', [['', 'any step'], ...steps])),
    report.valuesShown ? [field('Error has', input('error')), field('Key is', input('key'))] : field('Exception has', input('exception')),
    field('Since', timeInput('since')),
    field('Before', timeInput('before')),
    h('button', { class: 'action' }, 'Find'));
}

function list({ letters }) {
  return table(letters, 'No such letter waits.', [
    ['Time', 'muted', (row) => dateTime(row.time)],
    ['Record', 'wrap', (row) => h('code', null, row.origin ? recordOf(row.origin) : '–')],
    ['Key', 'wrap', (row) => row.key && h('code', null, row.key)],
    ['Failed in', 'wrap', (row) => row.component && labelOf(row.component)],
    ['Error', 'text', errorOf],
    ['', null, (row) => h('button', { class: 'link', 'data-do': 'letter', 'data-id': row.id }, 'Open')],
  ]);
}

export const LETTERS = {
  name: 'Dead letters',
  tone: 'bad',
  pager,
  count: (scope) => sum(spoutsOf(scope), waitingIn),
  offered: (scope) => spoutsOf(scope).length > 0,
  /** The spout that has the most. */
  firstQuery: (scope) => ({ spout: spoutsOf(scope).reduce((most, each) => (waitingIn(each) > waitingIn(most) ? each : most)).name }),
  draw(scope, report) {
    const filtered = Object.values(pager.query).filter(Boolean).length > 1;
    return [
      form(spoutsOf(scope), report),
      pager.draw(list, report.writable && pager.page && writes(pager.query, filtered ? ' all that match' : ' all')),
    ];
  },
};

export function showLetter(id, report) {
  const letter = pager.page.letters.find((each) => each.id === id);
  const part = (title, text) => text != null && [h('h3', null, title), h('pre', null, text)];
  show(`Dead letter ${letter.origin ? `of ${recordOf(letter.origin)}` : id}`, dateTime(letter.time),
    part('Id', id), part('Key', letter.key), part('Value', letter.value),
    part(`Failed in ${labelOf(letter.component ?? 'an unknown step')}`, letter.stackTrace ?? errorOf(letter)),
    report.writable && h('div', { class: 'buttons' }, writes({ spout: pager.query.spout, ids: id }, '')));
}
