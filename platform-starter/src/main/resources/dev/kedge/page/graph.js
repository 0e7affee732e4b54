// Cytoscape draws, pans and zooms the graph. Its text is buttons laid over it, which a keyboard and a reader can reach.

import { amount, colour, gauge, h, loadTone, percent, pill, plural, rate, render } from './dom.js';
import { layOut } from './layout.js';
import { declared, edgeId, labelOf, nameOf, sum } from './model.js';

const ROOMY = { width: 172, height: 74, columnGap: 124, rowGap: 22, labelHeight: 46 };
const COMPACT = { width: 132, height: 44, columnGap: 76, rowGap: 18, labelHeight: 29 };
const PADDING = 20;

/** Below this scale the text is too small, so the graph starts larger than its panel instead. */
const LEGIBLE = 0.72;

const viewport = document.getElementById('viewport');
const overlay = document.getElementById('overlay');
const cy = cytoscape({
  container: document.getElementById('graph'),
  autoungrabify: true,
  autounselectify: true,
  userZoomingEnabled: false,
  minZoom: 0.1,
  maxZoom: 2,
});
cy.on('viewport', () => {
  overlay.style.transform = `translate(${cy.pan().x}px, ${cy.pan().y}px) scale(${cy.zoom()})`;
});

overlay.addEventListener('focusin', ({ target }) => target.matches(':focus-visible') && reveal(target));
addEventListener('resize', () => layout && frame());

let shape;
let size;
let layout;

export function restyle() {
  cy.style([
    { selector: 'core', style: { 'active-bg-opacity': 0 } },
    { selector: 'node', style: {
      shape: 'round-rectangle', width: 'data(width)', height: 'data(height)',
      'background-color': colour('raised'), 'border-width': 1, 'border-color': colour('line'), 'border-opacity': 0.55,
    } },
    { selector: 'node.spout', style: { 'background-color': colour('accent-soft'), 'border-color': colour('accent') } },
    { selector: 'node.sink', style: { 'background-color': colour('panel'), 'border-style': 'dashed', 'border-opacity': 1 } },
    { selector: 'node.failing', style: { 'border-color': colour('bad'), 'border-width': 1.5, 'border-opacity': 1 } },
    { selector: 'node.selected', style: { 'border-color': colour('accent'), 'border-width': 2.5, 'border-opacity': 1 } },
    { selector: 'edge', style: {
      'curve-style': 'unbundled-bezier', 'edge-distances': 'endpoints', width: 'data(width)',
      'source-endpoint': 'data(from)', 'target-endpoint': 'data(to)',
      'control-point-weights': 'data(weights)', 'control-point-distances': 'data(distances)',
      'line-color': colour('line'), 'target-arrow-color': colour('line'), 'target-arrow-shape': 'triangle', 'arrow-scale': 0.85,
      events: 'no',
    } },
    { selector: 'edge.crossing', style: { 'line-style': 'dashed' } },
    { selector: 'edge.selected', style: { 'line-color': colour('accent'), 'target-arrow-color': colour('accent') } },
    { selector: 'edge.failing', style: { 'line-color': colour('bad'), 'target-arrow-color': colour('bad') } },
  ]);
}

export function fit() {
  cy.fit(undefined, PADDING);
  if (cy.zoom() > 1) cy.zoom(1).center();
}

/** Sizes the panel, and shows all of the graph, or its start if all would be too small to read. */
function frame() {
  const box = cy.elements().boundingBox();
  const whole = Math.min(1, (viewport.clientWidth - 2 * PADDING) / box.w);
  const height = box.h * (whole < LEGIBLE ? 1 : whole) + 2 * PADDING;
  viewport.style.height = `${Math.max(180, Math.min(innerHeight * 0.7, height))}px`;
  cy.resize();
  fit();
  if (cy.zoom() >= LEGIBLE) return;
  const first = cy.nodes().min((node) => node.position('x')).ele;
  cy.zoom(1).center(height > cy.height() ? first : undefined).pan('x', PADDING - box.x1);
}

/** Pans as little as brings a label into view. */
function reveal(label) {
  const [inner, outer] = [label.getBoundingClientRect(), viewport.getBoundingClientRect()];
  const shift = (low, high) => Math.max(0, outer[low] + PADDING - inner[low]) || Math.min(0, outer[high] - PADDING - inner[high]);
  cy.panBy({ x: shift('left', 'right'), y: shift('top', 'bottom') });
}

export function zoom(factor) {
  cy.zoom({ level: cy.zoom() * factor, renderedPosition: { x: cy.width() / 2, y: cy.height() / 2 } });
}

/** Cytoscape wants a curve's control points relative to the straight line between its ends. */
function curve(path, source, target) {
  const [start, end] = [path[0][0], path.at(-1)[1]];
  const [dx, dy] = [end.x - start.x, end.y - start.y];
  const length = Math.hypot(dx, dy);
  const controls = path
    .flatMap(([from, to]) => [{ x: from.x + (to.x - from.x) * 0.32, y: from.y }, { x: to.x - (to.x - from.x) * 0.32, y: to.y }])
    .map(({ x, y }) => ({ x: x - start.x, y: y - start.y }));
  return {
    from: `${start.x - source.x}px ${(start.y - source.y).toFixed(2)}px`,
    to: `${end.x - target.x}px ${(end.y - target.y).toFixed(2)}px`,
    weights: controls.map(({ x, y }) => (x * dx + y * dy) / length ** 2),
    distances: controls.map(({ x, y }) => (y * dx - x * dy) / length),
  };
}

function build({ components, edges }) {
  const names = components.map((component) => component.name);
  size = ROOMY;
  layout = layOut(names, edges, size);
  if (names.length > 14 || [...layout.nodes.values()].some((node) => node.column > 5)) {
    size = COMPACT;
    layout = layOut(names, edges, size);
  }
  overlay.classList.toggle('compact', size === COMPACT);
  cy.elements().remove();
  cy.add(names.map((id) => ({
    data: { id, width: size.width, height: size.height },
    position: { x: layout.nodes.get(id).x, y: layout.nodes.get(id).y },
  })));
  cy.add(edges.map((edge, index) => ({
    data: {
      id: edgeId(edge), source: edge.source, target: edge.target, width: 1.5,
      ...curve(layout.paths[index], layout.nodes.get(edge.source), layout.nodes.get(edge.target)),
    },
  })));
  frame();
}

/** The one thing about a component that most needs saying. */
function flag(component, report) {
  const parts = report.components.filter((each) => [each.name, each.serves].includes(component.name));
  const own = (name) => parts.some((part) => part.name === name);
  const tasks = parts.flatMap((part) => part.tasks);
  if (tasks.some((task) => task.state === 'dead')) return ['dead', 'bad'];
  if (tasks.some((task) => task.heartbeatAgeMillis > 5000)) return ['blocked', 'bad'];
  if (report.stuck.some((record) => record.error && record.ageMillis > 1000 && own(record.error.component))) return ['stuck', 'bad'];
  if (parts.some((part) => part.trees?.paused)) return ['paused', 'warn'];
  // A bolt's own failures show on its edges.
  if (parts.some((part) => part.trees && part.failureRate > 0)) return ['failing', 'bad'];
  return component.skewed ? ['skew', 'warn'] : null;
}

/** A bolt that goes by event time is called by how it does. */
const roleOf = ({ kind, state }) => (state?.timing ? state.kind : kind.replace('_', ' '));

function card(component, report, selection) {
  const { x, y } = layout.nodes.get(component.name);
  const note = flag(component, report);
  const queued = sum(component.tasks, (task) => task.queued);
  const kind = component.kind === 'sink' ? 'topic' : `${roleOf(component)} · ${plural(component.parallelism, 'task')}`;
  cy.getElementById(component.name).classes([
    component.trees ? 'spout' : component.kind,
    note?.[1] === 'bad' && 'failing',
    selection.component === component.name && 'selected',
  ].filter(Boolean));
  return h('button', {
    class: 'node', 'data-do': 'select', 'data-component': component.name, title: labelOf(component.name),
    style: `left:${x}px;top:${y}px;width:${size.width}px;height:${size.height}px`,
  },
  h('span', null, h('b', null, nameOf(component.name)), note && size === ROOMY && pill(...note)),
  h('span', { class: 'kind' },
    h('small', null, kind),
    h('small', null, component.trees ? `${amount(component.trees.pending)} open` : queued > 0 && `${amount(queued)} queued`)),
  h('span', null,
    gauge(component.busy, loadTone(component.busy)),
    h('small', { class: loadTone(component.busy) }, percent(component.busy)),
    note && size === COMPACT && pill(...note)));
}

function chip(edge, index, fastest, selection) {
  const { x, y } = layout.labels[index];
  const failing = edge.failureRate > 0;
  const selected = selection.edge === edgeId(edge);
  const touched = selected || [edge.source, edge.target].includes(selection.component);
  cy.getElementById(edgeId(edge))
    .data('width', 1 + (fastest > 0 ? 1.75 * Math.sqrt(edge.rate / fastest) : 0))
    .classes([failing && 'failing', touched && 'selected', edge.crossesReplicas && 'crossing'].filter(Boolean));
  return h('button', {
    class: ['flow', failing ? 'failing' : edge.rate === 0 && 'idle', selected && 'selected'].filter(Boolean).join(' '),
    'data-do': 'select', 'data-edge': edgeId(edge), style: `left:${x}px;top:${y}px`,
    title: `${edge.source} → ${labelOf(edge.target)}, stream ${edge.stream}`,
  },
  edge.stream !== 'default' && h('small', null, edge.stream),
  h('span', null, rate(edge.rate)),
  failing && h('span', { class: 'bad' }, rate(edge.failureRate), size === ROOMY ? ' failed' : ' ✕'));
}

export function drawGraph(report, selection) {
  const graph = declared(report);
  const nextShape = JSON.stringify([graph.components.map((component) => component.name), graph.edges.map(edgeId)]);
  if (nextShape !== shape) {
    shape = nextShape;
    build(graph);
  }
  const fastest = Math.max(...graph.edges.map((edge) => edge.rate));
  cy.batch(() => render(overlay,
    graph.components.map((component) => card(component, report, selection)),
    graph.edges.map((edge, index) => chip(edge, index, fastest, selection))));
}
