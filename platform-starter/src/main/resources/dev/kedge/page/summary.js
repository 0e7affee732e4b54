// The header: how the topology is, and its main figures.

import { amount, count, duration, h, pill, plural, render } from './dom.js';
import { declared, labelOf, sum } from './model.js';

function status(report, staleFor) {
  if (staleFor != null) return pill(`last answered ${duration(staleFor)} ago`, 'bad');
  if (!report.alive) return pill('liveness fails', 'bad');
  if (report.phase !== 'running') return pill(report.phase.replace('_', ' '), 'warn');
  const paused = report.components.filter((component) => component.trees?.paused);
  return paused.length === 0
    ? pill('running', 'good')
    : paused.map(({ name }) => h('button', { class: 'pill warn', 'data-do': 'select', 'data-component': name }, `${labelOf(name)} paused`));
}

/** `staleFor` is the age of the report in milliseconds, or null while it is fresh. */
export function drawSummary(report, staleFor) {
  const { components, edges } = declared(report);
  const trees = components.flatMap((component) => component.trees ?? []);
  const failures = sum(report.components, (component) => component.failureRate);
  const letters = report.components.flatMap((component) => component.letters ?? []);
  const waiting = letters.some((each) => each.waiting == null) ? null : sum(letters, (each) => each.waiting);
  const figure = (label, value, tone) => h('div', { class: 'figure' }, h('small', null, label), h('b', { class: tone }, value));
  document.title = `${report.name} · Kedge topology`;
  render(document.getElementById('summary'),
    h('div', { class: 'title' },
      h('h1', null, report.name, status(report, staleFor)),
      h('small', null, `Kedge topology · ${plural(components.length, 'component')}, ${plural(edges.length, 'edge')}`)),
    figure('Records a second', amount(sum(trees, (each) => each.rate))),
    figure('Latency, p99', duration(Math.max(0, ...trees.map((each) => each.p99Millis ?? 0)) || null)),
    figure('Open trees', count(sum(trees, (each) => each.pending))),
    report.partitions.length > 0 && figure('Lag', count(sum(report.partitions, (each) => each.lag))),
    figure('Failures a second', amount(failures), failures > 0 && 'bad'),
    letters.length > 0
      ? figure('Dead letters waiting', waiting == null ? '–' : count(waiting), waiting > 0 && 'bad')
      : figure('Given up since start-up', count(sum(trees, (each) => each.deadLettered))));
}
