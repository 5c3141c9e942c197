
'use strict';
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId('data').textContent);

// Children that are strings become text nodes. Nothing here is ever parsed as HTML.
function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter((child) => child != null));
  return element;
}
const counted = (count, noun) => `${count} ${noun}${count === 1 ? '' : 's'}`;

function drawRow(number, columns, className = '') {
  const spans = data.rows[number].map(([text, cells, style]) =>
    make('span', { style: `width:${cells}ch;${data.styles[style]}` }, text));
  return make('div', { className, style: `width:${columns}ch` }, ...spans);
}
const drawScreen = ({ rows, columns }) => make('div', { className: 'screen' }, ...rows.map((row) => drawRow(row, columns)));

const scrubber = byId('scrubber');
const across = (seconds) => `left:${(100 * seconds) / (data.seconds || 1)}%`;
function showFrame(index) {
  scrubber.value = index;
  const frame = data.frames[scrubber.value];
  byId('frame').replaceChildren(drawScreen(frame));
  byId('position').textContent =
    `frame ${+scrubber.value + 1} of ${data.frames.length} · seq ${frame.seq} · ${frame.seconds.toFixed(2)} s · ${frame.columns}x${frame.rows.length}`;
  byId('now').style = across(frame.seconds);
}
const frameAt = (seq) => Math.max(data.frames.findLastIndex((frame) => frame.seq <= seq), 0);
function jumpTo(seq) {
  showFrame(frameAt(seq));
  byId('playback').scrollIntoView();
}

function drawVerdict() {
  const name = data.name ?? data.run;
  const verdict = data.judged ? (data.passed ? 'PASS' : 'FAIL') : 'NOTHING JUDGED';
  document.title = `${verdict} ${name} · ptyscope`;
  Object.assign(byId('verdict'), { textContent: verdict, className: verdict === 'PASS' ? '' : 'fail' });
  byId('name').textContent = name;
  const rules = (outcome) => [...new Set(data.checks.filter((check) => check.outcome === outcome).map((check) => check.rule))];
  const said = [['Fails', rules('fail')], ['Warns of', rules('warn')]].filter(([, names]) => names.length);
  byId('summary').textContent = [...said.map(([verb, names]) => `${verb} ${names.join(', ')}.`), `${counted(data.findings.length, 'finding')}.`].join(' ');
  const program = data.provider ? [data.provider, data.provider_version, data.mode].filter(Boolean).join(' ') : data.command;
  byId('facts').textContent = [program, data.started_at, `${data.seconds.toFixed(1)} s`].filter(Boolean).join(' · ');
}

function drawMatrix() {
  const signs = { pass: '✓', fail: '✗', warn: '!', 'not-applicable': '·' };
  const rules = [...new Set(data.checks.map((check) => check.rule))];
  const rows = [];
  for (let first = 0; first < data.checks.length && rows.length < 300; first += rules.length) {
    const checks = data.checks.slice(first, first + rules.length);
    const cells = checks.map(({ rule, outcome, reason, accepted }) => {
      const title = `${rule}: ${outcome}${accepted ? ' (accepted)' : ''}: ${reason}`;
      const tell = () => (byId('reason').textContent = title);
      return make('td', { className: outcome, title, tabIndex: /fail|warn/.test(outcome) ? 0 : -1, onmouseenter: tell, onfocus: tell }, signs[outcome]);
    });
    rows.push(make('tr', {}, make('th', {}, make('button', { onclick: () => jumpTo(checks[0].seq) }, checks[0].state)), ...cells));
  }
  byId('matrix').append(make('thead', {}, make('tr', {}, make('th'), ...rules.map((rule) => make('th', {}, rule)))), make('tbody', {}, ...rows));
}

function drawPanel(label, { seq, columns, rows }) {
  const drawn = rows.map((row) => row ? drawRow(row[0], columns, `${['', 'hit', 'hit again'][row[1]]} ${row[2] ? 'history' : ''}`) : make('div', { className: 'history' }, ' ⋮'));
  return make('div', {}, make('p', { className: 'quiet' }, `${label}, at seq ${seq} (a grey edge marks history)`), make('div', { className: 'screen' }, ...drawn));
}

function drawFindings() {
  for (const found of data.findings.slice(0, 500)) {
    const bytes = found.bytes.map((piece) =>
      make('tr', { className: piece.guilty ? 'guilty' : '' }, ...[`+${piece.offset}`, piece.sequence, piece.meaning].map((text) => make('td', {}, text))));
    byId('findings').append(make('article', {},
      make('h3', {}, make('span', { className: found.severity }, `${found.severity} ${found.rule}`), ' at ', make('button', { onclick: () => jumpTo(found.shown_seq) }, found.place)),
      make('p', {}, found.explanation),
      found.advice ? make('p', { className: 'quiet' }, `${found.party === 'unknown' ? '' : `The ${found.party}'s fault. `}${found.advice}`) : null,
      found.before && found.after ? make('div', { className: 'pair' }, drawPanel('Before', found.before), drawPanel('After', found.after)) : null,
      make('div', { className: 'scrolls' }, make('table', { className: 'bytes' }, ...bytes)),
      found.line_count ? make('details', {}, make('summary', {}, counted(found.line_count, 'line')), make('pre', {}, found.lines.join('\n'))) : null));
  }
  for (const screen of document.querySelectorAll('article .screen')) {
    const [hit, again] = ['.hit', '.again'].map((name) => screen.querySelector(name)?.offsetTop);
    screen.scrollTop = again ? again - 156 : (hit ?? 1e6) - 36;
  }
  if (!data.findings.length) byId('findings').append(make('p', { className: 'quiet' }, 'None.'));
}

function drawTimeline() {
  const moments = [
    ...data.resizes.map((resize) => ({ ...resize, className: 'resize', title: `resize to ${resize.size}` })),
    ...data.states.map((state) => ({ ...state, className: 'mark', title: state.name })),
    ...data.findings.filter((found) => found.before).map((found) => ({ seq: found.shown_seq, seconds: found.seconds, className: 'fail', title: found.rule })),
  ].slice(0, 3000);
  byId('timeline').append(make('div', { id: 'now' }), ...moments.map(({ seq, seconds, className, title }) =>
    make('button', { className, title, ariaLabel: title, tabIndex: -1, style: across(seconds), onclick: () => showFrame(frameAt(seq)) })));
  scrubber.max = data.frames.length - 1;
  scrubber.oninput = () => showFrame(scrubber.value);
  const stops = moments.map((moment) => frameAt(moment.seq)).sort((a, b) => a - b);
  addEventListener('keydown', (event) => {
    const now = +scrubber.value;
    const moves = { ArrowLeft: now - 1, ArrowRight: now + 1, Home: 0, End: +scrubber.max, '[': stops.findLast((stop) => stop < now) ?? 0, ']': stops.find((stop) => stop > now) ?? +scrubber.max };
    if (!(event.key in moves) || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    showFrame(moves[event.key]);
    byId('playback').scrollIntoView({ block: 'nearest' });
  });
  showFrame(scrubber.max);
}

function drawLag() {
  const resizes = data.resizes.slice(0, 200);
  const longest = Math.max(1, ...resizes.map((resize) => resize.lag ?? 0));
  byId('lag').hidden = !resizes.length;
  byId('lag').append(make('p', { className: 'quiet' }, `From each resize to the first text printed after it. The limit is ${data.lag_limit} ms.`), ...resizes.map(({ seconds, size, lag }) =>
    make('div', { className: 'bar' }, `${seconds.toFixed(2)} s to ${size}`, make('div', {},
      lag == null ? null : make('i', { className: lag > data.lag_limit ? 'warn' : '', style: `width:${(80 * lag) / longest}%` }),
      lag == null ? 'no repaint before the next' : `${lag} ms`))));
}

// A state is drawn when it is opened, so that a long run loads at once.
function drawStates() {
  const states = data.states.filter((state) => state.rows);
  byId('states').hidden = !states.length;
  const failing = data.checks.find((check) => check.outcome === 'fail')?.state;
  for (const state of states) {
    const details = make('details', { open: state.name === (failing ?? states[0].name) }, make('summary', {}, `${state.name} · seq ${state.seq}`));
    details.ontoggle = () => {
      const image = state.image && make('div', {}, make('p', { className: 'quiet' }, 'Screenshot'), make('img', { src: state.image, alt: `The window at ${state.name}` }));
      if (details.children.length === 1) details.append(make('div', { className: 'pair' }, image, make('div', {}, make('p', { className: 'quiet' }, 'Projection'), drawScreen(state))));
    };
    byId('states').append(details);
  }
}

drawVerdict();
drawMatrix();
drawFindings();
drawTimeline();
drawLag();
drawStates();
