// How the page names things, and tells the time.

import {h} from './dom.js';

// idOf is report.IDOf.
export const idOf = o => `${o.namespace ? o.namespace + '/' : ''}${o.kind.toLowerCase()}/${o.name}`;
export const hrefOf = id => '#' + encodeURI(id);
export const nameOf = id => id.slice(id.lastIndexOf('/') + 1);

const notWorkloads = new Set(['Node', 'Rack', 'Service', 'Address', 'SharedOutage', 'Runbook']);
export const isWorkload = o => !notWorkloads.has(o.kind);
export const kindOf = o => (o.kind === 'SharedOutage' ? 'Shared outage' : o.kind.split('.')[0]);

// Each cause has a letter as well as a colour. One that a later release adds gets the last.
const letters = new Map(Object.entries({
  Rack: 'K', Node: 'N', Dependency: 'D', Release: 'R', Config: 'C', Pod: 'P',
  Admission: 'A', Unschedulable: 'U', Routing: 'S', ControlPlane: 'E', Unknown: '?',
}));
export const causeClass = cause => 'cause-' + (letters.has(cause) ? cause : 'Unknown');
export const letterOf = cause => letters.get(cause) ?? '?';
export const mark = cause => h('span.mark', {class: [causeClass(cause)], 'aria-hidden': 'true'}, letterOf(cause));

const phases = new Map(Object.entries({
  Healthy: ['well', 'Healthy'], Suspect: ['suspect', 'Suspect'], Deferred: ['held', 'Held'],
  Healing: ['healing', 'Healing'], 'Degraded-Stabilized': ['urgent', 'Latched'],
}));

const sleeps = new Map(Object.entries({Asleep: 'asleep', Waking: 'waking', DependencyAsleep: 'waits for what is asleep'}));
export const sleepOf = ({reason}) => sleeps.get(reason);

export function phaseBadge({phase, reason}) {
  if (sleeps.has(reason)) return h('span.badge', {title: `Phase: ${phase}`}, spaced(reason));
  const [tone, word] = reason === 'Settling' ? ['healing', 'Settling'] : phases.get(phase) ?? ['suspect', phase];
  return h('span.badge', {class: [tone], title: `Phase: ${phase}`}, word);
}

export const personBadge = () => h('span.badge.urgent', null, 'Needs a person');

// spaced turns RecoveredByItself into "Recovered by itself", and leaves PDB as it is.
export const spaced = word => word.replace(/(?<=[a-z])[A-Z][a-z]/g, s => ' ' + s.toLowerCase()).replace(/(?<=[a-z])[A-Z]/g, s => ' ' + s);

export const counted = (n, one, many = one + 's') => `${n.toLocaleString('en')} ${n === 1 ? one : many}`;

export function span(milliseconds) {
  const s = Math.round(Math.abs(milliseconds) / 1000);
  if (s < 60) return `${s}s`;
  if (s < 600) return `${Math.floor(s / 60)}m ${s % 60}s`;
  if (s < 3600) return `${Math.floor(s / 60)}m`;
  return s < 172800 ? `${Math.floor(s / 3600)}h ${Math.floor(s / 60) % 60}m` : `${Math.floor(s / 86400)}d`;
}

const timeOfDay = new Intl.DateTimeFormat(undefined, {timeStyle: 'medium', hourCycle: 'h23'});
const day = new Intl.DateTimeFormat(undefined, {month: 'short', day: 'numeric'});

export function clock(time) {
  const t = new Date(time), today = t.toDateString() === new Date().toDateString();
  return h('time', {datetime: time, title: time}, `${today ? '' : day.format(t) + ' '}${timeOfDay.format(t)}`);
}

// relative is an element of its own, so that its ticking disturbs no text beside it.
export function relative(time) {
  const ahead = Date.parse(time) - Date.now();
  return h('time', {datetime: time, title: new Date(time).toLocaleString()}, ahead > 0 ? `in ${span(ahead)}` : `${span(ahead)} ago`);
}

export const isAhead = time => Date.parse(time) > Date.now();

// some gives the first of a list, and a word on the rest.
export const some = (items, most, show) => [
  items.slice(0, most).map(show),
  items.length > most && h('span.more', null, `and ${(items.length - most).toLocaleString('en')} more`),
];
