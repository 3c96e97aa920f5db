// The list of incidents, each a root cause with what it brought down, and then those that are over.

import {h} from './dom.js';
import {runbookCards} from './runbooks.js';
import {chip} from './tile.js';
import {causeClass, counted, hrefOf, idOf, isAhead, kindOf, mark, personBadge, phaseBadge, relative, some, spaced} from './words.js';

const mostIncidents = 40, mostVictims = 8;

export function incidents(scene) {
  const {map, matches} = scene;
  const open = map.incidents.filter(incident => matches(idOf(incident)) || incident.victims?.some(matches));
  const ended = map.ended.filter(e => matches(idOf(e)));
  return [
    h('h2', null, 'Incidents', h('small', null, 'root cause first')),
    open.length === 0 && h('p.empty', null, map.incidents.length ? 'None matches the filter.' : 'Nothing is failing.'),
    some(open, mostIncidents, incident => card(scene, incident)),
    runbookCards(scene, true),
    ended.length > 0 && h('h2', null, 'Ended', h('small', null, 'in the last day')),
    ended.map(e => past(scene, e)),
    runbookCards(scene, false),
  ];
}

// A shared outage is named after the time that it began, which makes a poor title.
const titleOf = o => h('strong.name', null, o.kind === 'SharedOutage' ? kindOf(o) : o.name);
const where = o => (o.kind === 'SharedOutage' ? o.name : [kindOf(o), o.namespace && ` in ${o.namespace}`]);

// Other outcomes are a journal's word on one step, such as the lifting of a taint.
const endingOf = ({outcome}) => (outcome === 'Healed' || outcome === 'RecoveredByItself' ? spaced(outcome) : 'Over');

function card(scene, incident) {
  const id = idOf(incident), victims = incident.victims ?? [];
  const chosen = id === scene.selected || victims.includes(scene.selected);
  return h('article.incident', {key: id, class: [causeClass(incident.cause), chosen && 'chosen'], 'data-incident': id},
    h('a.root', {href: hrefOf(id), 'aria-current': id === scene.selected && 'true'},
      h('span.title', null, mark(incident.cause), titleOf(incident), incident.since && relative(incident.since)),
      h('span.where', null, h('b', null, incident.cause), incident.cause !== incident.kind && [' · ', where(incident)]),
      h('span.says', null, incident.summary),
      h('span.badges', null,
        incident.phase && phaseBadge(incident), incident.needsPerson && personBadge(),
        incident.reason !== 'Settling' && h('span.reason', null, spaced(incident.reason)),
        isAhead(incident.nextAt) && h('span.next', null, 'next look ', relative(incident.nextAt)))),
    victims.length > 0 && h('div.victims', null,
      h('span.label', null, `Brought down ${victims.length.toLocaleString('en')}`),
      h('div.chips', null, some(scene.filtering ? victims.filter(scene.matches) : victims, mostVictims, victim => chip(scene, victim)))));
}

function past(scene, e) {
  const id = idOf(e);
  return h('a.ended', {key: id, href: hrefOf(id), 'data-ended': id, 'aria-current': id === scene.selected && 'true'},
    h('span.title', null, mark(e.cause), titleOf(e), relative(e.time)),
    h('span.where', null, h('b', null, endingOf(e)), ' · ', where(e), e.victims && ` · with ${counted(e.victims, 'other')}`));
}
