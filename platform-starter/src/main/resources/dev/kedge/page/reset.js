// How far the last reset has got, whichever replica was asked for it.

import { count, dateTime, gauge, h } from './dom.js';

const PHASES = {
  stopping: 'The replicas are stopping its spouts.',
  rewinding: 'Its spouts are being rewound.',
  switching: 'Its bolts are being emptied.',
  replaying: 'Its records are being replayed.',
  done: 'It is done.',
  abandoned: 'It was abandoned, and all state is as it was.',
};

const TONES = { done: 'good', abandoned: 'bad' };

const opened = Date.now();

/** By when a reset began: true while it is shown, and false once it is dismissed. */
const followed = new Map();

/** A reset that had ended before the page was opened is only mentioned beside its bolts. */
export function resetNotice({ reset }) {
  if (!reset) return null;
  const { startedAt, since, bolts, phase, replayed, records, reason } = reset;
  const ended = phase in TONES;
  if (!followed.has(startedAt) && (!ended || new Date(startedAt) > opened)) followed.set(startedAt, true);
  return followed.get(startedAt) && h('p', { class: `job ${TONES[phase] ?? ''}` },
    h('b', null, `Reset of ${bolts.join(', ')} since ${dateTime(since)}`), ` ${PHASES[phase] ?? phase} ${reason ?? ''} `,
    records > 0 && phase !== 'abandoned' && [`${count(replayed)} of ${count(records)} records `, gauge(replayed / records), ' '],
    ended && h('button', { class: 'link', 'data-do': 'forgetReset', 'data-started': startedAt }, 'Dismiss'));
}

export const forgetReset = ({ started }) => followed.set(started, false);
