// The top of the page: whether to believe it, who leads, what holds everything back, and the trouble in figures.

import {h} from './dom.js';
import {clock, counted, hrefOf, isWorkload, mark, some} from './words.js';

const fact = (label, value, tone) => h('span.fact', {key: label, class: [tone]}, h('span.label', null, label), ' ', value);

export function standing({map, unreachable}) {
  const leader = map.leader ?? 'not seen';
  return [
    map.context && fact('Cluster', map.context),
    fact('Namespaces', map.namespaces?.join(', ') ?? 'all'),
    fact('Leader', leader || 'none', map.leader === '' && 'wanting'),
    unreachable || map.stale ? h('span.pulse.off', null, 'Stale') : h('span.pulse', null, 'Live'),
  ];
}

const banner = (key, tone, title, ...words) =>
  h('p.banner', {key, class: [tone], role: tone === 'urgent' ? 'alert' : null}, h('strong', null, title), ' ', words);

export function banners({map, unreachable}) {
  const why = unreachable ? 'suture ui does not answer; start it again' : map.stale;
  return [
    why && banner('stale', 'urgent', 'This page is stale:', `${why}. It was last drawn at `, clock(map.time), '.'),
    map.controlPlane && banner('plane', 'urgent', 'The control plane is sick:',
      `${map.controlPlane.reason}. Suture repairs nothing until it is well, and its records may be stale.`),
    some(map.approvals ?? [], 3, approval),
    some(map.pauses ?? [], 3, pause),
    map.leader === '' && banner('leader', 'plain', 'No replica leads,', 'so nothing is repaired. This page decides as a replica would.'),
    map.leader === null && banner('leader', 'plain', 'The leader cannot be seen,', 'so this page decides as a replica would.'),
    map.unseen && banner('unseen', 'plain', 'Not seen:', `${map.unseen.join('; ')}.`),
  ];
}

const pause = p => banner(`pause ${p.name}`, 'held', `Paused in ${p.namespace ? 'namespace ' + p.namespace : 'the whole cluster'}`,
  p.until ? ['until ', clock(p.until)] : 'until resumed', p.reason && [': ', h('q', null, p.reason)]);

const approval = a => banner(`approval ${a.rack}`, 'held', h('a', {href: hrefOf(`rack/${a.rack}`)}, `Rack ${a.rack}`), a.given
  ? `is approved by ${a.by || 'someone'}. No replica has taken that in yet.`
  : [`waits for approval to taint its ${counted(a.nodes?.length ?? 0, 'node')}: `, h('code', null, `suture approve rack/${a.rack}`)]);

export function summary(scene) {
  const {tiles, incidents} = scene.map;
  const share = (all, noun) => {
    const sick = all.filter(t => t.phase).length;
    return all.length > 0 && h('span.share', {key: noun}, sick > 0 && [h('strong', null, sick.toLocaleString('en')), ' of '], counted(all.length, noun), sick > 0 && ' in trouble');
  };
  const urgent = incidents.filter(incident => incident.needsPerson).length;
  const calling = scene.map.runbooks?.filter(b => b.needsPerson).length;
  return [
    h('h2.verdict', {class: [!incidents.length && 'well'], role: 'status'}, incidents.length ? counted(incidents.length, 'incident') : 'No trouble found'),
    urgent > 0 && h('span.badge.urgent', null, `${counted(urgent, 'needs', 'need')} a person`),
    calling > 0 && h('span.badge.urgent', {key: 'runbooks'}, `${counted(calling, 'Runbook needs', 'Runbooks need')} a person`),
    share(tiles.filter(isWorkload), 'workload'), share(tiles.filter(t => t.kind === 'Node'), 'node'), share(tiles.filter(t => t.kind === 'Rack'), 'rack'),
    h('span.causes', {role: 'group', 'aria-label': 'Filter by cause'}, causes(scene)),
  ];
}

// causes are the map's legend, and its filter. The one that is chosen stays, so that it can be let go.
function causes({map, cause: chosen}) {
  const counts = new Map(chosen ? [[chosen, 0]] : []);
  map.tiles.filter(t => t.cause).forEach(t => counts.set(t.cause, (counts.get(t.cause) ?? 0) + 1));
  return [...counts].sort(([a], [b]) => a.localeCompare(b)).map(([cause, n]) =>
    h('button', {key: cause, type: 'button', 'data-cause': cause, 'aria-pressed': String(cause === chosen)},
      mark(cause), cause, h('strong', null, n.toLocaleString('en'))));
}
