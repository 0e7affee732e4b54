// The panel under the graph: what is selected, its tabs, and the sheet of one of them.

import { amount, count, dateTime, duration, h, isInUse, pill, render } from './dom.js';
import { LETTERS } from './letters.js';
import { labelOf, purposeOf } from './model.js';
import { operationButton } from './operations.js';
import { STATE } from './state.js';
import { LIVE } from './tables.js';

const [head, tabList, sheet, held] = ['scope', 'tabs', 'sheet', 'held'].map((id) => document.getElementById(id));

const [STUCK, FAILURES, ...OTHERS] = LIVE;
const TABS = [STUCK, FAILURES, LETTERS, STATE, ...OTHERS];

/** The tab and the scope that the sheet was last drawn from. They are older than the rest of the page while it is held. */
export let shown;

function heading({ component, edge }, report) {
  if (edge) return [`${edge.source} → ${labelOf(edge.target)}`, `stream ${edge.stream}`];
  if (!component) return ['All components', `Select a component or an edge to narrow this.${report.valuesShown ? '' : ' Values are hidden.'}`];
  const { trees, watermarkLagMillis } = component;
  return [labelOf(component.name), [
    purposeOf(component.name) ?? component.declaredBy,
    component.state?.timing,
    component.concurrency > 1 && `concurrency ${component.concurrency}`,
    trees && `${count(trees.acked)} acked, ${count(trees.deadLettered)} dead-lettered since start-up`,
    watermarkLagMillis != null && `watermark ${duration(watermarkLagMillis)} behind`,
    report.reset?.bolts.includes(component.name) && `reset at ${dateTime(report.reset.startedAt)}: ${report.reset.phase}`,
    component.skewed && 'its tasks differ tenfold',
  ].filter(Boolean).join(' · ')];
}

function buttons({ component, components }) {
  const own = (spout) => spout === component;
  return [
    components.filter((each) => each.trees?.paused)
      .map((spout) => operationButton('resume', { spout: spout.name }, own(spout) ? 'Resume' : `Resume ${labelOf(spout.name)}`)),
    component?.trees?.paused === false && operationButton('pause', { spout: component.name }),
    component?.resettable && operationButton('reset', { bolts: component.name }),
  ];
}

/** The tab of this name if it is offered, or else the first that has something to show. */
export function tabOf(name, scope) {
  const offered = TABS.filter((tab) => tab.offered(scope));
  return offered.find((tab) => tab.name === name) ?? offered.find((tab) => tab.count(scope) > 0) ?? offered[0];
}

function tabButton(tab, selected, scope) {
  const rows = tab.count(scope);
  return h('button', {
    role: 'tab', 'aria-selected': String(selected), 'aria-controls': 'sheet', tabindex: selected ? 0 : -1, 'data-do': 'tab', 'data-name': tab.name,
  }, tab.name, tab.tone && rows > 0 && pill(amount(rows), tab.tone));
}

/**
 * Unless the user has `asked` for a change, rows that are being read or pointed at stay as they are. A tab that is
 * opened, or gets another selection, starts with an empty form and reads its first page, which the result waits for.
 */
export function drawDetails(tab, scope, report, asked) {
  const [title, subtitle] = heading(scope, report);
  render(head, h('h2', null, title), h('small', null, subtitle),
    report.writable && buttons(scope),
    scope.component && h('button', { class: 'action', 'data-do': 'select' }, 'Show all'));
  render(tabList, TABS.filter((each) => each.offered(scope)).map((each) => tabButton(each, each === tab, scope)));
  const key = `${tab.name} of ${title}`;
  const opened = key !== shown?.key;
  held.hidden = asked || opened || tab.pager != null || !isInUse(sheet.querySelector('tbody'));
  if (!held.hidden) return null;
  const reading = opened ? tab.pager?.search(tab.firstQuery(scope, report)) : null;
  shown = { key, tab, scope };
  sheet.setAttribute('aria-label', tab.name);
  render(sheet, h('div', { 'data-key': key }, tab.draw(scope, report)));
  return reading;
}

tabList.addEventListener('keydown', (event) => {
  const tabs = [...tabList.children];
  const at = tabs.indexOf(event.target);
  const next = tabs.at({ ArrowLeft: at - 1, ArrowRight: (at + 1) % tabs.length, Home: 0, End: -1 }[event.key] ?? at);
  if (next === event.target) return;
  event.preventDefault();
  next.focus();
  next.click();
});
