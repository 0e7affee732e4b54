// Polls the endpoint, draws the page, and acts on clicks.

import { read } from './api.js';
import { drawCharts } from './charts.js';
import { drawDetails, shown, tabOf } from './details.js';
import { close } from './dialog.js';
import { h, render } from './dom.js';
import { valuesOf } from './forms.js';
import { drawGraph, fit, restyle, zoom } from './graph.js';
import { showLetter } from './letters.js';
import { showFailure, showTree } from './lineage.js';
import { declared, narrow } from './model.js';
import { amend, confirm, dismiss, notices, offer } from './operations.js';
import { forgetReset, resetNotice } from './reset.js';
import { drawSummary } from './summary.js';

const POLL_MILLIS = 2000;
const FRESH_MILLIS = 5000;

const element = (id) => document.getElementById(id);

let data;
let outage;

/** The selected component or edge, and the tab. The address holds it too, so that it lasts through a reload. */
let view;

function lookAt(next) {
  view = Object.fromEntries(Object.entries(next).filter(([, value]) => value != null));
  history.replaceState(null, '', `#${new URLSearchParams(view)}`);
}

/** What changes with time alone. A hung application gives no error for long, so the age of its last answer tells. */
function drawStatus() {
  const age = data && Date.now() - data.time;
  const stale = outage != null || age > FRESH_MILLIS;
  document.body.classList.toggle('stale', stale);
  render(element('troubles'),
    stale && h('p', { class: 'bad' }, `The application does not answer${outage ? ` (${outage})` : ''}. Trying again.`),
    data?.report.troubles.map((trouble) => h('p', { class: !data.report.alive && 'bad' }, trouble)));
  if (!data) return;
  render(element('notices'), resetNotice(data.report), notices(data.report));
  drawSummary(data.report, stale ? age : null);
}

function draw(asked) {
  drawStatus();
  if (!data) return;
  const scope = narrow(data, view);
  const spouts = scope.component?.trees ? [scope.component] : declared(data.report).components.filter((each) => each.trees);
  const tab = tabOf(view.tab, scope);
  view.tab = tab.name;
  drawGraph(data.report, view);
  drawCharts(data.history, spouts.map((spout) => spout.name));
  drawDetails(tab, scope, data.report, asked)?.then(() => draw(true));
}

async function refresh() {
  try {
    const [report, lineage, history] = await Promise.all(['', '/lineage', '/history'].map((path) => read(path)));
    data = { report, lineage, history, time: Date.now() };
    outage = null;
  } catch (error) {
    outage = error.message;
  }
}

async function poll() {
  try {
    if (!document.hidden || !data) await refresh();
    draw(false);
  } finally {
    setTimeout(poll, POLL_MILLIS);
  }
}

const ACTIONS = {
  select({ component, edge, tab = view.tab }) {
    lookAt({ component, edge, tab });
    // From the keyboard, the focus stays in the graph, and so must the view.
    if (!document.activeElement.matches(':focus-visible')) element('details').scrollIntoView({ block: 'nearest' });
  },
  tab: ({ name }) => lookAt({ ...view, tab: name }),
  failure: ({ tuple, at }) => showFailure(shown.scope.failures.find((each) => each.tuple === tuple && each.error.component === at)),
  tree: ({ record }) => showTree(shown.scope.trees.find((each) => JSON.stringify(each.origin) === record)),
  letter: ({ id }) => showLetter(id, data.report),
  search: (query) => shown.tab.pager.search(query),
  lookUp({ bolt, stateKey }) {
    element('sheet').querySelector('[name=key]').value = stateKey;
    return shown.tab.pager.search({ bolt, key: stateKey });
  },
  turn: ({ direction }) => shown.tab.pager.turn(direction),
  zoom: ({ by }) => zoom(Number(by)),
  operate: ({ operation, body }) => offer(operation, JSON.parse(body)),
  amend,
  async confirm() {
    await confirm();
    await Promise.all([refresh(), shown.tab.pager?.reload()]);
  },
  fit,
  close,
  dismiss,
  forgetReset,
};

/** Draws what an action has begun, and then what came of it. */
async function act(name, details) {
  const done = ACTIONS[name](details);
  draw(true);
  if (done instanceof Promise) {
    await done;
    draw(true);
  }
}

function followAddress() {
  view = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  draw(true);
}

addEventListener('click', (event) => {
  const asked = event.target.closest('[data-do]')?.dataset;
  // The second click of a double click lands on whatever the first has put there.
  if (asked && (event.detail < 2 || asked.do === 'zoom')) act(asked.do, { ...asked });
});
addEventListener('submit', (event) => {
  event.preventDefault();
  act(event.target.dataset.submit, valuesOf(event.target));
});
addEventListener('hashchange', followAddress);
addEventListener('visibilitychange', () => document.hidden || refresh().then(() => draw(false)));
matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => {
  restyle();
  draw(false);
});

restyle();
followAddress();
poll();
setInterval(drawStatus, 1000);
