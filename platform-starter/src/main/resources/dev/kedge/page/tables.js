// The tabs that follow the reports. Each has the rows that concern the selection, and a table of them.

import { clock, count, duration, gauge, h, loadTone, percent, pill, rate, table } from './dom.js';
import { edgeId, errorOf, labelOf, purposeOf, recordOf, simpleName } from './model.js';
import { operationButton } from './operations.js';

const link = (attributes, ...text) => h('button', { class: 'link', ...attributes }, text);
const componentLink = (name) => link({ 'data-do': 'select', 'data-component': name, title: purposeOf(name) }, labelOf(name));
const edgeLink = (edge) => link({ 'data-do': 'select', 'data-edge': edgeId(edge) }, `${edge.source} → ${labelOf(edge.target)}`);
const share = (part, tone) => [percent(part), gauge(part, tone)];
const taskOf = ({ component, task }) => (component == null ? '–' : [componentLink(component), h('small', null, ` task ${task}`)]);
const stateOf = (record) => record.state && pill(record.state, record.error ? 'bad' : null);

const tasksOf = ({ name, trees, tasks }) => tasks.map((task) =>
  ({ ...task, component: name, state: trees?.paused && task.state === 'running' ? 'paused' : task.state }));

const TABLES = [
  {
    name: 'Stuck records',
    tone: 'warn',
    rows: (scope) => scope.stuck,
    draw: (rows, report) => table(rows, 'No open record has failed, or is more than a second old.', [
      ['Record', null, (row) => h('code', null, recordOf(row.origin))],
      ['Age', 'number', (row) => duration(row.ageMillis)],
      ['At', null, taskOf],
      ['State', null, stateOf],
      ['Attempt', 'number', (row) => row.attempt],
      ['Last error', 'text', (row) => row.error && errorOf(row.error)],
      ['', null, (row) => report.writable && operationButton('give-up', row.origin)],
    ]),
  },
  {
    name: 'Failures',
    tone: 'bad',
    rows: (scope) => scope.failures,
    draw: (rows) => table(rows, 'Nothing has failed here.', [
      ['Time', 'muted', (row) => clock(row.time)],
      ['Record', null, (row) => h('code', null, row.origins.length > 0 ? recordOf(row.origins[0]) : '–')],
      ['At', null, (row) => taskOf(row.error)],
      ['Attempt', 'number', (row) => row.error.attempt],
      ['Error', 'text', (row) => errorOf(row.error)],
      ['', null, (row) => link({ 'data-do': 'failure', 'data-tuple': row.tuple, 'data-at': row.error.component }, 'Lineage')],
    ]),
  },
  {
    name: 'Hot keys',
    rows: (scope) => scope.edges
      .flatMap((edge) => edge.hotKeys.map((key) => ({ edge, ...key })))
      .sort((one, other) => other.share * other.edge.acked - one.share * one.edge.acked),
    draw: (rows) => table(rows, 'No key has a hundredth of an edge here.', [
      ['Key', 'text', (row) => h('code', null, row.key)],
      ['Edge', null, (row) => edgeLink(row.edge)],
      ['Share of tuples', 'number', (row) => share(row.share, row.share > 0.5 ? 'warn' : null)],
      ['Share of time', 'number', (row) => share(row.timeShare, row.timeShare > 0.5 ? 'warn' : null)],
    ]),
  },
  {
    name: 'Tasks',
    rows: (scope) => scope.components.flatMap(tasksOf).sort((one, other) => other.busy - one.busy || other.rate - one.rate),
    draw: (rows) => table(rows, 'There are no tasks.', [
      ['Task', 'wrap', taskOf],
      ['Thread', 'wrap muted', (row) => row.thread],
      ['State', null, (row) => pill(row.state, { running: 'good', dead: 'bad' }[row.state] ?? 'warn')],
      ['Rate', 'number', (row) => rate(row.rate)],
      ['Queued', 'number', (row) => count(row.queued)],
      ['In call for', 'number', (row) => (row.heartbeatAgeMillis < 1 ? '–' : duration(row.heartbeatAgeMillis))],
      ['Busy', 'number', (row) => share(row.busy, loadTone(row.busy))],
    ]),
  },
  {
    name: 'Partitions',
    rows: (scope) => scope.partitions,
    draw: (rows) => table(rows, 'No partition that this replica reads concerns the selection.', [
      ['Partition', null, (row) => [h('code', null, `${row.topic}-${row.partition} `), row.full && pill('full', 'warn')]],
      ['Committed', 'number', (row) => count(row.committed)],
      ['Lag', 'number', (row) => count(row.lag)],
      ['Commit held by', null, ({ holding }) => (holding
        ? [h('code', null, `@${holding.origin.offset}`), h('small', null, ` for ${duration(holding.ageMillis)}`)]
        : '–')],
      ['At', null, ({ holding }) => holding && [taskOf(holding), ' ', stateOf(holding)]],
      ['Last error', 'text', ({ holding }) => holding?.error && `Attempt ${holding.error.attempt}: ${errorOf(holding.error)}`],
    ]),
  },
  {
    name: 'Edges',
    rows: (scope) => scope.edges,
    draw: (rows) => table(rows, 'There are no edges here.', [
      ['Edge', 'wrap', (row) => [edgeLink(row), h('small', null, ` ${row.stream}`)]],
      ['Grouping', 'muted', (row) => (row.groupBy.length > 0 ? `by ${row.groupBy.join(', ')}` : row.grouping.replaceAll('_', ' '))],
      ['Rate', 'number', (row) => rate(row.rate)],
      ['Per tuple', 'number', (row) => duration(row.executeMillis)],
      ['Acked', 'number', (row) => count(row.acked)],
      ['Failed', 'number', (row) => h('span', { class: row.failureRate > 0 && 'bad' }, count(row.failed))],
      ['Duplicate', 'number', (row) => count(row.duplicates)],
      ['Late', 'number', (row) => count(row.late)],
    ]),
  },
  {
    name: 'Streams',
    rows: (scope) => scope.components
      .filter((component) => component.serves == null)
      .flatMap(({ name, streams }) => streams.map((stream) => ({ component: name, ...stream }))),
    draw: (rows) => table(rows, 'It emits nothing.', [
      ['Stream', null, (row) => [componentLink(row.component), h('small', null, ` ${row.name}`)]],
      ['Type', 'muted', (row) => simpleName(row.type)],
      ['Fields', 'wrap', (row) => h('span', { class: 'pairs' }, row.fields.map((field) => h('code', { title: field.type },
        field.name, field.missingRatio > 0 && h('span', { class: 'warn' }, ` ${percent(field.missingRatio)} null`))))],
      ['Rate', 'number', (row) => rate(row.rate)],
      ['Emitted', 'number', (row) => count(row.emitted)],
    ]),
  },
  {
    name: 'Tuple trees',
    rows: (scope) => scope.trees,
    draw: (rows) => table(rows, 'No sampled tree has ended here yet.', [
      ['Time', 'muted', (row) => clock(row.time)],
      ['Record', null, (row) => h('code', null, recordOf(row.origin))],
      ['Outcome', null, (row) => pill(row.outcome.replace('_', '-'), row.outcome === 'acked' ? 'good' : 'bad')],
      ['Through', 'text muted', (row) => [...new Set(row.steps.map((step) => labelOf(step.component)))].join(', ')],
      ['Took', 'number', (row) => duration(row.millis)],
      ['', null, (row) => link({ 'data-do': 'tree', 'data-record': JSON.stringify(row.origin) }, 'Steps')],
    ]),
  },
];

export const LIVE = TABLES.map(({ name, tone, rows, draw }) => ({
  name,
  tone,
  count: (scope) => rows(scope).length,
  offered: () => true,
  draw: (scope, report) => draw(rows(scope), report),
}));
