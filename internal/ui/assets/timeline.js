// A subject's incidents from onset to outcome: its journal, with what this page saw before and after.

import {h} from './dom.js';
import {clock, counted, some, spaced, span} from './words.js';

const steps = new Map(Object.entries({
  RESTART_POD: 'Replace', CORDON_NODE: 'Taint', CORDON_RACK: 'Taint', LIFT_TAINT: 'Lift the taint of',
  HAND_OFF: 'Hand off', TAKE_BACK: 'Take back',
  APPROVE: 'Approved', LATCH: 'Latched', OVERRIDE: 'Overridden', NEW_REVISION: 'New revision',
}));
const tones = new Map(Object.entries({
  Succeeded: 'well', Healed: 'well', RecoveredByItself: 'well', Failed: 'urgent', Latched: 'urgent', Blocked: 'held', Deferred: 'held',
}));

export function timeline({history, spells = []}) {
  const points = [...spells.flatMap(spell => ofSpell(spell, history.entries)), ...history.entries.flatMap(ofEntry)];
  const all = incidentsOf(points.sort((a, b) => Date.parse(a.time) - Date.parse(b.time)));
  if (all.length === 0) return null;
  const latest = all.pop();
  return [
    list(latest),
    all.length > 0 && h('details', null, h('summary', null, counted(all.length, 'earlier incident')), all.reverse().map(list)),
  ];
}

// incidentsOf cuts the points after each ending. An onset counts only ahead of the journal's first word.
function incidentsOf(points) {
  const all = [];
  for (const point of points) {
    const current = all.at(-1), over = current?.some(p => p.ends);
    if (!current || (over && !point.tidies)) all.push([point]);
    else if (!point.begins) current.push(point);
  }
  return all;
}

function ofSpell({since, until, cause, summary}, entries) {
  const journalled = entries.some(e => e.action === 'RESOLVE' && Date.parse(e.time) >= Date.parse(since));
  const onset = {key: since, time: since, tone: 'urgent', title: 'Trouble began', note: cause, words: summary, begins: true};
  return until && !journalled ? [onset, {key: until, time: until, tone: 'well', title: 'Well again', ends: true}] : [onset];
}

function ofEntry(e) {
  const point = {key: e.id, time: e.time, tone: tones.get(e.outcome), words: e.message, tidies: ['LIFT_TAINT', 'TAKE_BACK'].includes(e.action)};
  const repeats = e.repeats && `${e.repeats + 1} times`, step = steps.get(e.action) ?? e.action;
  if (e.action === 'RESOLVE') return [{...point, title: spaced(e.outcome), ends: true}];
  if (e.outcome === 'Deferred') return [{...point, title: `Held: ${spaced(e.reason ?? '')}`, note: repeats}];
  if (e.outcome === 'Noted' && e.reason) return [{...point, title: spaced(e.reason), note: e.grounds && `grounds: ${e.grounds.join(', ')}`}];
  if (e.action === 'RUN_RUNBOOK') return [{...point, title: `Run: ${spaced(e.outcome).toLowerCase()}`, note: e.targets?.[0]?.name}];
  if (!e.targets?.length) return [{...point, title: step, note: repeats}];
  const attempt = {
    ...point, tone: 'healing', title: `${step} ${counted(e.targets.length, e.action === 'RESTART_POD' ? 'pod' : 'node')}`,
    note: [e.targets[0].dryRun && 'dry run', e.grounds && `grounds: ${e.grounds.join(', ')}`, repeats].filter(Boolean).join(' · '),
    targets: e.action === 'RESTART_POD' || e.targets.length > 1 ? e.targets : [],
  };
  if (!e.ended || e.action !== 'RESTART_POD') return [{...attempt, title: `${attempt.title}: ${spaced(e.outcome).toLowerCase()}`}];
  return [{...attempt, words: null}, {...point, key: `${e.id} ended`, time: e.ended, title: spaced(e.outcome)}];
}

const placed = p => (p.node ? `${p.name} on ${p.node}` : p.name);

// A clock shows whole seconds, and what has elapsed must agree with it.
const toSecond = time => 1000 * Math.floor(Date.parse(time) / 1000);

function list(points) {
  const began = toSecond(points[0].time);
  return h('ol.timeline', {key: points[0].key}, points.map((p, i) => h('li', {key: p.key, class: [p.tone]},
    h('div.at', null, clock(p.time), i > 0 && h('small', null, `+${span(toSecond(p.time) - began)}`)),
    h('div.what', null,
      h('strong', null, p.title), p.note && h('small', null, p.note),
      p.words && h('p', null, p.words),
      some(p.targets ?? [], 5, t => h('p.target', null, placed(t), t.replacement && ` → ${placed(t.replacement)}`))))));
}
