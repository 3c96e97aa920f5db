// One subject, as a named chip or as a small square.

import {h} from './dom.js';
import {causeClass, hrefOf, isWorkload, letterOf, mark, nameOf, sleepOf, spaced} from './words.js';

// flagOf is what Kubernetes says against a node, whatever Suture makes of it.
const flagOf = t => (t.notReady && 'not ready') || (t.tainted && 'tainted') || (t.cordoned && 'cordoned');
const lacksPods = t => isWorkload(t) && (t.readyPods ?? 0) < (t.pods ?? 0);

export const standsOut = t => Boolean(t.phase || flagOf(t));

function describe(id, t) {
  if (!t) return id;
  const state = t.phase ? [t.cause, t.phase, spaced(t.reason), t.needsPerson && 'needs a person'] : [sleepOf(t) ?? (lacksPods(t) && 'starting')];
  const pods = (isWorkload(t) || t.kind === 'Node') && `${t.readyPods ?? 0} of ${t.pods ?? 0} pods Ready`;
  return `${id}: ${[...state, flagOf(t), pods].filter(Boolean).join(', ') || 'no fault found'}`;
}

function attributes(scene, id, more) {
  const t = scene.tiles.get(id), label = describe(id, t);
  const state = t?.phase ? ['sick', causeClass(t.cause), t.phase === 'Suspect' && 'unsure'] : [t && lacksPods(t) && 'unsure', t && isWorkload(t) && !t.pods && 'idle'];
  return {
    key: id, href: scene.objectOf(id) && hrefOf(id), title: label, 'aria-label': label, 'data-id': id, 'aria-current': id === scene.selected && 'true',
    ...more, class: [...state, ...(more?.class ?? [])],
  };
}

export function chip(scene, id, more) {
  const t = scene.tiles.get(id), kind = t?.kind ?? id.split('/').at(-2);
  let note = /^(service|address)$/i.test(kind) && kind.toLowerCase();
  if (t && isWorkload(t) && (t.phase || lacksPods(t))) note = `${t.readyPods ?? 0}/${t.pods ?? 0}`;
  if (t?.reason === 'Asleep') note = sleepOf(t);
  if (t?.kind === 'Node') note = flagOf(t);
  return h('a.chip', attributes(scene, id, more),
    t?.phase && mark(t.cause), h('span.name', null, nameOf(id)), note && h('span.note', null, note));
}

export function square(scene, id, more) {
  const t = scene.tiles.get(id);
  return h('a.square', attributes(scene, id, more), t.phase ? letterOf(t.cause) : flagOf(t) && '!');
}
