// Runbooks, their runs, and each run's steps.

import {h} from './dom.js';
import {hold} from './whynot.js';
import {clock, counted, hrefOf, idOf, isAhead, personBadge, relative, some, spaced, span} from './words.js';

const mostRunbooks = 40, mostWaiting = 5;

const tones = new Map(Object.entries({
  Running: 'healing', Pending: 'held', AwaitingApproval: 'held', Undoing: 'held', Succeeded: 'well', Done: 'well', Failed: 'urgent',
}));
const badge = (word, tone = tones.get(word)) => h('span.badge', {class: [tone]}, spaced(word));
const row = (label, ...value) => [h('dt', {key: label}, label), h('dd', {key: label}, value)];
const occasion = ({type, labels}) => [type, labels && ': ' + Object.entries(labels).map(([name, value]) => `${name}=${value}`).join(', ')];

// runbookCards gives those that are busy, which go above the incidents that are over, or else the quiet ones.
export function runbookCards(scene, busy) {
  const books = (scene.map.runbooks ?? []).filter(b => Boolean(b.says || b.needsPerson || b.waiting) === busy && scene.matches(idOf(b)));
  return books.length > 0 && [
    h('h2', null, 'Runbooks', h('small', null, busy ? 'at work, or waiting' : 'at rest')),
    some(books, mostRunbooks, b => (busy ? card : quiet)(b, idOf(b), idOf(b) === scene.selected)),
  ];
}

const title = b => h('span.title', null, h('strong.name', null, b.name), b.runAt && relative(b.runAt));
const where = b => [b.trigger ?? 'Deleted', ` · in ${b.namespace}`, b.mode === 'Observe' && ' · Observe'];

const card = (b, id, chosen) => h('article.incident.runbook', {key: id, class: [chosen && 'chosen'], 'data-runbook': id},
  h('a.root', {href: hrefOf(id), 'aria-current': chosen && 'true'},
    title(b), h('span.where', null, where(b)), h('span.says', null, b.says),
    h('span.badges', null,
      b.runPhase && badge(b.runPhase), b.latched && badge('Latched', 'urgent'), b.notReady && badge('NotReady', 'urgent'), b.needsPerson && personBadge(),
      b.waiting && h('span.next', null, `${counted(b.waiting, 'firing waits', 'firings wait')}`))));

const quiet = (b, id, chosen) => h('a.ended', {key: id, href: hrefOf(id), 'data-runbook': id, 'aria-current': chosen && 'true'},
  title(b), h('span.where', null, b.runPhase && [h('b', null, spaced(b.runPhase)), ' · '], where(b)));

// standingOf tells of a Runbook as its statuses have it.
export function standingOf(b) {
  return h('div.finding', null,
    h('p.badges', null,
      b.gone ? badge('Deleted') : b.ready === null ? badge('Unchecked') : b.ready ? badge('Ready', 'well') : badge('NotReady', 'urgent'),
      b.latched && badge('Latched', 'urgent'), b.needsPerson && personBadge()),
    b.unready && h('p.says', null, b.unready),
    b.message && b.message !== b.unready && b.message !== b.run?.message && h('p.says', null, b.message),
    h('dl', null,
      b.trigger && [row('Trigger', `${b.trigger}, ${b.fires}`), row('Mode', b.mode)],
      isAhead(b.nextAt) && row('Due', relative(b.nextAt)),
      b.waiting && row('Waiting', some(b.waiting, mostWaiting, o => h('p', null, occasion(o))))),
    holding(b.gates));
}

function holding(gates = []) {
  const held = gates.filter(gate => !gate.passed);
  return held.length > 0 && h('div.why.held', null, h('ul.holding', null, held.map(hold)));
}

// runs opens the latest, and any that has not ended. Among a workload's, each leads to its Runbook.
export function runs(scene, all = []) {
  return all.length > 0 && all.map((r, i) => {
    const book = idOf({kind: 'Runbook', namespace: r.namespace, name: r.runbook});
    return h('details.run', {key: r.name, 'data-run': r.name, open: (i === 0 || !r.endedAt) && ''},
      h('summary', null, h('strong', null, r.name), ' ', badge(r.phase), ' ', r.observe && r.phase !== 'Observed' && [badge('DryRun'), ' '], relative(r.createdAt)),
      r.message && h('p.says', null, r.message),
      h('dl', null,
        book !== scene.selected && row('Runbook', h('a', {href: hrefOf(book)}, r.runbook)),
        row('Trigger', occasion(r.trigger)),
        r.setback && !r.message?.includes(r.setback) && row('Setback', r.setback),
        r.approvals && row('Approved', r.approvals.map(a => h('p', null, `${a.step}, by ${a.by || 'someone'}`))),
        r.cancelled && row('Cancelled', `by ${r.cancelled.by || 'someone'}`)),
      !r.endedAt && holding(r.gates),
      h('ol.timeline', null, r.steps.map(step), r.ahead?.map(toCome)));
  });
}

function step(s, i) {
  const took = Date.parse(s.endedAt) - Date.parse(s.startedAt);
  return h('li', {key: i, class: [tones.get(s.state)]},
    h('div.at', null, clock(s.startedAt), took > 0 && h('small', null, `for ${span(took)}`)),
    h('div.what', null,
      h('strong', null, s.undo && 'Undo ', s.name, ': ', s.state.toLowerCase()),
      h('small', null, spaced(s.kind), s.target && ` ${s.target.kind.toLowerCase()}/${s.target.name}`),
      s.message && h('p', null, s.message),
      s.paths?.map(path => h('p.target', null, path)),
      isAhead(s.deadline) && h('p', null, 'Times out ', relative(s.deadline))));
}

const toCome = name => h('li.idle', {key: `ahead ${name}`}, h('div.at', null), h('div.what', null, h('strong', null, name), h('small', null, 'to come')));
