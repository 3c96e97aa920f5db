// A scene is the server's documents with the person's filter and selection, indexed for drawing.

import {idOf} from './words.js';

export function sceneOf({map, detail, selected, query, cause, unreachable}) {
  const tiles = new Map(map.tiles.map(t => [idOf(t), t]));
  const terms = query.toLowerCase().split(/\s+/).filter(Boolean);
  const matches = id => {
    const t = tiles.get(id) ?? {};
    if (cause && t.cause !== cause) return false;
    const text = terms.length ? [id, t.rack, t.cause, t.phase, t.reason].join(' ').toLowerCase() : '';
    return terms.every(term => text.includes(term));
  };
  const roots = new Set(map.incidents.map(idOf));
  const others = new Map([...map.incidents, ...map.ended, ...map.links, ...map.runbooks ?? []].map(o => [idOf(o), o]));
  return {
    map, detail, selected, cause, unreachable, tiles, roots, matches,
    filtering: terms.length > 0 || Boolean(cause),
    // objectOf gives nothing for what cannot be selected.
    objectOf: id => tiles.get(id) ?? others.get(id),
    near: nearTo(selected, detail, map),
  };
}

// nearTo gives where the selection runs or what runs on it, what it needs, and what it has brought down.
function nearTo(selected, detail, map) {
  const near = new Set(detail?.lodging);
  for (const link of detail?.links ?? []) {
    (link.clients.includes(selected) ? link.backers ?? [] : link.clients).forEach(id => near.add(id));
  }
  map.incidents.find(incident => idOf(incident) === selected)?.victims?.forEach(id => near.add(id));
  near.delete(selected);
  return near;
}
