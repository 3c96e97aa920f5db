// Why a repair is held, gate by gate, and when Suture will look again.

import {h} from './dom.js';
import {clock, counted, isAhead, relative, spaced} from './words.js';

const questions = new Map(Object.entries({
  RESTART_POD: 'Why not replace the pod?', CORDON_NODE: 'Why not taint the node?', CORDON_RACK: 'Why not taint the rack?',
  HAND_OFF: 'Why not hand the node to a remediator?',
}));

export function whyNot(e, leader) {
  if (e.phase === 'Healthy') return h('p.says', null, e.message);
  const held = e.phase === 'Deferred' || e.phase === 'Degraded-Stabilized';
  const holding = e.gates.filter(gate => !gate.passed), passed = e.gates.filter(gate => gate.passed);
  const title = held ? questions.get(e.action) ?? 'Why not repair it?' : 'What happens now';
  return h('section.why', {id: 'why', class: [held && 'held']},
    h('h3', null, title),
    !holding.some(gate => gate.message === e.message) && h('p.answer', null, h('strong', null, spaced(e.reason), '. '), e.message),
    leader === '' && e.reason === 'RepairDue' && h('p.answer', null, h('strong', null, 'But no replica leads, '), 'so it will not be done.'),
    holding.length > 0 && h('ul.holding', null, holding.map(hold)),
    passed.length > 0 && h('details', null,
      h('summary', null, `${counted(passed.length, holding.length ? 'other gate passes' : 'gate passes', holding.length ? 'other gates pass' : 'gates pass')}`),
      h('ul.passed', null, passed.map(gate => h('li', {key: gate.name}, '✓ ', h('code', null, gate.name))))),
    e.holds?.map(others),
    h('p.again', null, again(e)));
}

const when = time => [relative(time), ', at ', clock(time)];

export const hold = gate => h('li', {key: gate.name},
  h('p', null, h('strong', null, '✕ ', spaced(gate.reason)), h('code', null, gate.name)),
  h('p.message', null, gate.message),
  isAhead(gate.until) && h('p.opens', null, 'Opens ', when(gate.until)));

const others = ({on, until}) => h('p.others', null,
  on === 'ScaleUp' ? 'Its autoscaler’s scale-up is held back' : 'Other automation is kept from its pods', ' until ', clock(until), ' at the latest.');

function again(e) {
  if (isAhead(e.nextAt)) return ['Suture looks again ', when(e.nextAt), ', or sooner if anything changes.'];
  return e.needsPerson ? 'It needs a person.' : 'No timer runs. Suture looks again as soon as anything changes.';
}
