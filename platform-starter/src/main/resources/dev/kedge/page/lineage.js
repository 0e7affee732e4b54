// One failure's path, or one sampled tree, in the dialog.

import { show } from './dialog.js';
import { clock, duration, h, pill, table } from './dom.js';
import { labelOf, recordOf, simpleName, sum } from './model.js';

const pairs = (label, entries) => entries.length > 0 && h('div', { class: 'pairs' },
  h('small', null, label),
  entries.map(([name, value]) => h('code', null, name && h('span', { class: 'muted' }, `${name} `), value)));

export function showFailure({ time, origins, path, error }) {
  show(`Failure in ${labelOf(error.component)}`, clock(time), h('ol', { class: 'path' },
    origins.length > 0 && h('li', null, h('h3', null, `Read by ${origins[0].spout}`), pairs('Record', origins.map((origin) => [null, recordOf(origin)]))),
    path.map((tuple) => h('li', null,
      h('h3', null, `Emitted by ${tuple.source} `, h('small', null, `task ${tuple.task}, stream ${tuple.stream}`)),
      h('code', { class: 'muted' }, tuple.id),
      tuple.parents.length > 1 && pairs('Parents', tuple.parents.map((parent) => [null, parent])),
      tuple.key != null && pairs('Key', [[null, tuple.key]]),
      pairs('Values', Object.entries(tuple.values)),
      pairs('Annotations', Object.entries(tuple.annotations)))),
    h('li', { class: 'fault' },
      h('h3', null, `Failed in ${labelOf(error.component)} `, h('small', null, `task ${error.task}, attempt ${error.attempt}, ${error.reason}`)),
      h('code', { class: 'bad' }, error.type, error.message != null && `: ${error.message}`),
      h('pre', null, [error.rootCause && `Caused by ${error.rootCause}`, ...error.stack.map((frame) => `  at ${frame}`)].filter(Boolean).join('\n')))));
}

/** What a step's time went on, in order, as [style, milliseconds]. */
const phasesOf = (step, total) => [
  ['queued', step.queuedMillis],
  [step.error ? 'bad' : 'running', step.runningMillis ?? total - step.startMillis],
  ['commit', step.commitMillis ?? step.heldMillis ?? 0],
];

const beginningOf = (step) => step.startMillis - step.queuedMillis;

/** The time after the last step, as a row of its own. */
function lastRow({ origin, outcome, millis, steps, truncated }) {
  const end = Math.max(0, ...steps.map((step) => beginningOf(step) + sum(phasesOf(step, millis), ([, length]) => length)));
  const doing = outcome === 'acked' ? 'takes the last ack' : 'writes the dead letter';
  return {
    label: truncated ? 'Steps that were not kept' : `${labelOf(origin.spout)} ${doing}`,
    depth: 0, startMillis: end, queuedMillis: 0, runningMillis: Math.max(0, millis - end),
  };
}

function timeline(step, total) {
  return h('div', { class: 'timeline' }, [['before', beginningOf(step)], ...phasesOf(step, total)]
    .map(([style, length]) => h('i', { class: style, style: `width:${(100 * length) / total}%` })));
}

export function showTree(tree) {
  const { origin, outcome, millis, steps, truncated } = tree;
  const below = (parent, depth) => steps.flatMap((step, index) =>
    ((step.parent ?? null) === parent ? [{ ...step, depth }, ...below(index, depth + 1)] : []));
  const axis = h('div', { class: 'axis' }, [0, 0.5, 1].map((part) => h('span', null, duration(millis * part))));
  const key = (style, text) => h('span', null, h('i', { class: `swatch ${style}` }), text);
  show(`Tree of ${recordOf(origin)}`, `${outcome.replace('_', '-')} after ${duration(millis)}${truncated ? '; only its first steps were kept' : ''}`,
    table([...below(null, 0), lastRow(tree)], null, [
      ['Step', 'wrap', (step) => step.label ?? h('div', { style: `padding-left:${14 * step.depth}px`, title: step.tuple },
        labelOf(step.component), h('small', null, ` task ${step.task}${step.attempt > 1 ? `, attempt ${step.attempt}` : ''} `),
        step.error && pill(simpleName(step.error), 'bad'))],
      ['Key', 'wrap', (step) => step.key && h('code', null, step.key)],
      ['Queued', 'number', (step) => duration(step.queuedMillis)],
      ['Running', 'number', (step) => duration(step.runningMillis)],
      steps.some((step) => step.commitMillis != null) && ['State commit', 'number', (step) => duration(step.commitMillis)],
      steps.some((step) => step.heldMillis != null) && ['Held', 'number', (step) => duration(step.heldMillis)],
      [axis, 'time', (step) => timeline(step, millis)],
    ].filter(Boolean)),
    h('p', { class: 'legend' }, key('line', 'queued'), key('bar', 'running'), key('bar commit', 'state commit, or held for a manual ack')));
}
