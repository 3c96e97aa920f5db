// All that is known of the selection.

import {h} from './dom.js';
import {runs, standingOf} from './runbooks.js';
import {chip} from './tile.js';
import {timeline} from './timeline.js';
import {vector} from './vector.js';
import {whyNot} from './whynot.js';
import {counted, hrefOf, idOf, isWorkload, kindOf, mark, personBadge, phaseBadge, relative, some} from './words.js';

const mostChips = 40;

export function panel(scene) {
  const {selected, detail} = scene, subject = scene.objectOf(selected), e = detail?.explanation;
  return h('div.subject', {key: selected},
    h('div.head', null,
      h('div', null,
        subject && h('p.where', null, kindOf(subject), subject.namespace && ` in ${subject.namespace}`, subject.rack && ` in ${subject.rack}`),
        h('h2', null, subject?.name ?? selected)),
      h('button', {type: 'button', 'data-close': '', 'aria-label': 'Close', title: 'Close (Esc)'}, '✕')),
    !subject && h('p.empty', null, 'There is nothing of that name on the map.'),
    subject && detail?.runbook && [standingOf(detail.runbook), section('Runs', runs(scene, detail.runbook.runs)), section('Journal', timeline(detail))],
    subject && detail?.subject && !detail.runbook && [
      e ? [finding(scene, subject, e), whyNot(e, scene.map.leader)] : unjudged(scene),
      section('Evidence', lines([...e?.evidence ?? [], ...e?.warnings ?? []])),
      section('Timeline', timeline(detail)),
      section('Runs of Runbooks', runs(scene, e?.runs)),
      section('Brought down', chips(scene, scene.map.incidents.find(incident => idOf(incident) === selected)?.victims)),
      section('Needs', needs(scene, detail.needs)),
      section('Needed by', chips(scene, [...new Set(detail.links?.filter(l => !l.clients.includes(selected)).flatMap(l => l.clients))])),
      section('Fault vector', vector(e?.vector)),
      isWorkload(subject) ? section('Pods', pods(scene, detail.pods)) : section('Runs here', chips(scene, detail.lodging)),
      e && decided(e),
    ]);
}

const section = (title, content) => content && h('section', {key: title, 'aria-label': title}, h('h3', null, title), content);
const lines = texts => texts.length > 0 && h('ul.evidence', null, texts.map(text => h('li', null, text)));
const chips = (scene, ids) => ids?.length > 0 && h('div.chips', null, some(ids, mostChips, id => chip(scene, id)));
const row = (label, ...value) => [h('dt', {key: label}, label), h('dd', {key: label}, value)];

function named(scene, id) {
  const short = id.split('/').slice(-2).join('/');
  return scene.objectOf(id) && id !== scene.selected ? h('a', {href: hrefOf(id)}, short) : short;
}

function finding(scene, subject, e) {
  const root = scene.map.incidents.find(incident => incident.victims?.includes(scene.selected));
  const culprit = e.culprit && idOf(e.culprit);
  return h('div.finding', null,
    h('p.badges', null, e.cause && h('span.cause', null, mark(e.cause), e.cause), phaseBadge(e), e.needsPerson && personBadge()),
    e.summary && h('p.says', null, e.summary),
    h('dl', null,
      culprit && culprit !== scene.selected && row('Culprit', named(scene, culprit)),
      root && idOf(root) !== culprit && row('Root cause', named(scene, idOf(root))),
      e.blame?.grounds && row('Grounds', e.blame.grounds.join(', '),
        e.blame.peakBlastRadius > 0 && `; at worst, ${Math.round(100 * e.blame.peakBlastRadius)}% of its pods were sick`),
      e.since && row('Began', relative(scene.detail.spells?.find(spell => !spell.until)?.since ?? e.since)),
      subject.pods && row('Ready', `${subject.readyPods ?? 0} of ${counted(subject.pods, 'pod')}`)));
}

// unjudged tells of what has no finding of its own, such as a Service whose workload is scaled to zero.
function unjudged({map, selected, detail}) {
  const incident = map.incidents.find(i => idOf(i) === selected), link = detail.links?.find(l => idOf(l) === selected);
  return h('div.finding', null,
    incident && h('p.badges', null, h('span.cause', null, mark(incident.cause), incident.cause), link?.state && h('span.badge', null, link.state)),
    h('p.says', null, incident?.summary ?? 'Suture has no finding on it.'),
    incident && h('p.empty', null, 'Select what it brought down, to see what Suture does about each.'));
}

function needs(scene, edges) {
  return edges && h('ul.rows', null, edges.map(edge => {
    const id = idOf({kind: edge.toKind, namespace: edge.toNamespace, name: edge.to});
    return h('li', {key: id},
      h('span.badge', {class: [edge.state === 'Down' && 'urgent', edge.state === 'Up' && 'well']}, edge.state ?? 'Not known'),
      h('span', null, named(scene, id), h('small', null, [edge.source, edge.via, edge.optional && 'it has lived without it'].filter(Boolean).join(' · '))));
  }));
}

function pods(scene, all) {
  return all && h('ul.rows', null, all.map(pod => h('li', {key: pod.name},
    h('span.badge', {class: [pod.ready ? 'well' : 'urgent']}, pod.ready ? 'Ready' : 'Unready'),
    h('span', null, pod.name, h('small', null, pod.node ? ['on ', h('a', {href: hrefOf(`node/${pod.node}`)}, pod.node)] : 'on no node')))));
}

function decided(e) {
  return h('dl.decided', null,
    e.mode && row('Mode', e.mode, e.policy ? `, by ${e.policy.kind} ${e.policy.name}` : ', as no policy selects it'),
    row('Decided', e.decidedBy ? [relative(e.decidedAt), `, and upheld since by the leader, ${e.decidedBy}`] : 'by this page, as a replica would'));
}
