// A write, from its preview to its result. Once it is confirmed it is shown above the graph, whatever else is opened.

import { Refusal, send } from './api.js';
import { close, show } from './dialog.js';
import { duration, h, plural } from './dom.js';
import { field, input, timeInput } from './forms.js';
import { errorOf, labelOf, recordOf } from './model.js';

/**
 * `fields` are the parameters that the dialog asks for, of which it `needs` one before there can be a preview.
 * `unfinished` says, from a report, what an operation that was accepted still waits for.
 */
const OPERATIONS = {
  pause: { verb: 'Pause', result: () => 'Paused.' },
  resume: { verb: 'Resume', result: () => 'Resumed.' },
  'give-up': {
    verb: 'Give up',
    result: () => 'The record is no longer open.',
    unfinished(origin, report) {
      const record = report.stuck.find((each) => each.origin.spout === origin.spout && recordOf(each.origin) === recordOf(origin));
      return record && `Its dead letter is not written yet.${record.error ? ` Last error: ${errorOf(record.error)}` : ''}`;
    },
  },
  replay: {
    verb: 'Replay',
    fields: ({ runAgain }) => field('Mended @Idempotent bolts to call anew, with commas between', input('runAgain', { value: runAgain })),
    result: ({ replayed }) => `${plural(replayed, 'dead letter')} sent again.`,
  },
  discard: { verb: 'Discard', result: ({ discarded }) => `${plural(discarded, 'dead letter')} discarded.` },
  'clear-state': { verb: 'Clear', result: ({ cleared }) => (cleared > 0 ? 'The key is cleared.' : 'The key held nothing.') },
  reset: {
    verb: 'Reset and replay',
    fields: ({ bolts, since }) => [
      field('Bolts to empty, with commas between', input('bolts', { value: bolts, required: true })),
      field('Replay the records since', timeInput('since', since)),
    ],
    needs: 'since',
    result: () => 'The replicas have the order.',
  },
};

/** The write that the dialog is about. It has `confirmable` parameters once its preview is shown. */
let offered;

/** The confirmed writes, one for each title. A success is shown until the next write, and a failure until it is dismissed. */
const jobs = new Map();

const subjectOf = (parameters) => (parameters.offset == null ? labelOf(parameters.spout ?? parameters.bolt ?? parameters.bolts) : recordOf(parameters));

export const operationButton = (operation, parameters, label = OPERATIONS[operation].verb) =>
  h('button', { class: 'action', 'data-do': 'operate', 'data-operation': operation, 'data-body': JSON.stringify(parameters) }, label);

export async function offer(operation, parameters) {
  const { verb, fields, needs } = OPERATIONS[operation];
  const title = `${verb}: ${subjectOf(parameters)}`;
  const write = { operation, title, parameters };
  offered = write;
  if (jobs.get(title)?.underWay) {
    show(title, null, h('p', null, 'That is under way already.'));
    return;
  }
  const update = show(title, 'Nothing has changed yet', h('p', { class: 'muted' }, 'Finding out what this will touch…'));
  const form = fields && h('form', { 'data-submit': 'amend' }, fields(parameters), h('button', { class: 'action' }, 'Preview'));
  // What is confirmed must be what was previewed.
  form?.addEventListener('input', () => document.querySelector('[data-do=confirm]')?.remove());
  if (needs && parameters[needs] == null) {
    update(form);
    return;
  }
  try {
    const { preview, count, parameters: bounds } = await send(operation, { ...parameters, dryRun: true });
    write.confirmable = { ...parameters, ...bounds };
    update(h('p', null, preview), count > 0 && [form, h('button', { class: 'action primary', 'data-do': 'confirm' }, verb)]);
  } catch (error) {
    update(h('p', { class: 'bad' }, error.message), form);
  }
}

/** Previews the offered write again, with what its form has been given. */
export const amend = (values) => offer(offered.operation, { ...offered.parameters, ...values });

/** Carries out what was offered, once however often it is called. */
export async function confirm() {
  if (!offered?.confirmable) return;
  const job = { ...offered, parameters: offered.confirmable, since: Date.now(), underWay: true };
  offered = null;
  close();
  jobs.forEach((earlier, title) => earlier.answer && !OPERATIONS[earlier.operation].unfinished && jobs.delete(title));
  jobs.set(job.title, job);
  try {
    job.answer = await send(job.operation, job.parameters);
  } catch (error) {
    job.error = error instanceof Refusal ? error.message : `No answer (${error.message}). It may have been carried out, or be under way.`;
  }
  job.underWay = false;
}

export const dismiss = ({ title }) => jobs.delete(title);

export const notices = (report) => [...jobs.values()].map(({ operation, parameters, title, since, underWay, answer, error }) => {
  const { result, unfinished } = OPERATIONS[operation];
  const awaited = underWay ? '' : answer && unfinished?.(parameters, report);
  if (awaited != null) return h('p', { class: 'job' }, h('b', null, title), ` Under way for ${duration(Math.max(1000, Date.now() - since))}. ${awaited}`);
  return h('p', { class: `job ${error ? 'bad' : 'good'}` }, h('b', null, title), ` ${error ?? result(answer)} `,
    h('button', { class: 'link', 'data-do': 'dismiss', 'data-title': title }, 'Dismiss'));
});
