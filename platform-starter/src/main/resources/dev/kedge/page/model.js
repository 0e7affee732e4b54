// What the page makes of the endpoint's JSON.

const PUBLISH = '__publish-';

/** The components that Kedge adds, by how their names begin: what to call one, and what it does. */
const OWN = [
  [PUBLISH, (topic) => `topic ${topic}`, 'Kedge adds it to write a stream to this topic'],
  ['__due.', (bolt) => `windows and timers of ${bolt}`, 'Kedge adds it to send the bolt its closed windows and expired timers'],
  ['__to.', (bolt) => `hop writer of ${bolt}`, 'Kedge adds it to send the bolt\'s tuples to the replica that owns their key'],
  ['__hop.', (bolt) => `hop reader of ${bolt}`, 'Kedge adds it to read the tuples that the replicas send this bolt'],
];

const ownOf = (component) => OWN.find(([prefix]) => component.startsWith(prefix));

export function labelOf(component) {
  const [prefix, label] = ownOf(component) ?? [];
  return label?.(component.slice(prefix.length)) ?? component;
}

export const purposeOf = (component) => ownOf(component)?.[2];
export const edgeId = (edge) => JSON.stringify([edge.source, edge.stream, edge.target]);
export const nameOf = (component) => (component.startsWith(PUBLISH) ? component.slice(PUBLISH.length) : component);
export const recordOf = (origin) => `${origin.topic ?? origin.spout}-${origin.partition}@${origin.offset}`;
export const simpleName = (type) => type.replace(/[\w$]+[.$]/g, '');
export const sum = (items, figure) => items.reduce((total, item) => total + figure(item), 0);
export const errorOf = (error) => simpleName(error.type) + (error.message == null ? '' : `: ${error.message}`);

/** The graph as the application declared it, without the components that Kedge adds to its bolts. */
export function declared(report) {
  const components = report.components.filter((component) => component.serves == null);
  const names = new Set(components.map((component) => component.name));
  return { components, edges: report.edges.filter((edge) => names.has(edge.source) && names.has(edge.target)) };
}

/** All that concerns the selection: a component with those that serve it, an edge, or, with neither, everything. */
export function narrow({ report, lineage }, selection) {
  const edge = report.edges.find((each) => edgeId(each) === selection.edge);
  const component = report.components.find((each) => each.name === (edge?.target ?? selection.component));
  const components = report.components.filter((each) => !component || [each.name, each.serves].includes(component.name));
  const has = (name) => components.some((each) => each.name === name);
  const concerns = (record) => has(record.origin.spout) || has(record.component);
  const cameByEdge = (tuple) => tuple?.source === edge.source && tuple.stream === edge.stream;
  return {
    edge,
    component,
    components,
    edges: edge ? [edge] : report.edges.filter((each) => has(each.target) || (component?.trees && has(each.source))),
    stuck: report.stuck.filter(concerns),
    partitions: report.partitions.filter((each) => has(each.spout) || (each.holding && concerns(each.holding))),
    failures: lineage.failures.filter((each) => (edge
      ? has(each.error.component) && cameByEdge(each.path.at(-1))
      : has(each.error.component) || each.origins.some((origin) => has(origin.spout)))),
    trees: lineage.trees.filter((tree) => has(tree.origin.spout) || tree.steps.some((step) => has(step.component))),
  };
}
