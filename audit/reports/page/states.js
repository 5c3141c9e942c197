// The matrix of states and rules, one state with its evidence, and the lag of each resize.
const OUTCOMES = {
  fail: ['✗', 'fails'],
  warn: ['▲', 'warns'],
  accepted: ['○', 'a known fault, accepted'],
  pass: ['✓', 'passes'],
  'not-applicable': ['·', 'does not apply'],
};
const ABOUT_PIXELS = ['grid-matches-cells', 'fits-container'];
const LOWEST_ROW = 11; // pixels, in a screenshot
const statesByIndex = new Map(data.states.map((state) => [state.index, state]));

const outcomeOf = ([outcome, , accepted]) => (accepted ? 'accepted' : outcome);
const rankOf = (checks) => Math.min(3, ...checks.map((check) => Object.keys(OUTCOMES).indexOf(outcomeOf(check))));

function addressOfState(state) {
  const isTheFirst = data.states.find((other) => other.name === state.name) === state;
  return `state=${encodeURIComponent(state.name)}${isTheFirst ? '' : `&at=${state.seq}`}`;
}
const linkToState = (state) => link(addressOfState(state), state.name);

// A screenshot is never smaller than can be read. What then has no room is reached by scrolling.
function drawScreenshots(state, place) {
  const least = Math.min(LOWEST_ROW / (state.measured?.cell?.height || 17), 1);
  const images = [];
  const figures = state.screenshots.map(({ target, source }) => {
    const what = { window: 'The window', card: 'The terminal', redrawn: 'The terminal after a forced redraw' }[target] ?? target;
    const image = make('img', { src: source, alt: `${what} at ${state.name}` });
    const scroller = make('div', { className: 'screenshot', tabIndex: 0, role: 'group', 'aria-label': image.alt }, image);
    image.onload = () => {
      const { x, y } = (target === 'window' && state.measured?.screen) || { x: 0, y: 0 };
      image.style.setProperty('--whole', `${image.naturalWidth}px`);
      const scale = image.width / image.naturalWidth;
      scroller.scrollTo(x * scale - 8, y * scale - 8);
    };
    images.push(image);
    return make('figure', {}, make('figcaption', {}, make('b', {}, what)), scroller);
  });
  const zoom = (factor) => images.forEach((image) => {
    image.style.width = factor ? `calc(var(--whole) * ${factor})` : `clamp(var(--whole) * ${least}, 100%, var(--whole))`;
  });
  return make('div', { className: 'screenshots' }, figures, make('p', { className: 'choices' }, place.buttons('zoom', [0, 1, 2, 4], ['Fit', '100%', '200%', '400%'], zoom)));
}

// The boxes that must agree, drawn to one scale.
function drawBoxes({ screen, cell, columns, rows, container, card }, rule) {
  const due = rule === 'fits-container' ? ['container', container ?? card] : ['what its cells make', cell && { width: columns * cell.width, height: rows * cell.height }];
  if (!screen || !due[1]) return null;
  const boxes = [['due', ...due], ['real', 'the screen', screen]];
  const [widest, tallest] = ['width', 'height'].map((side) => Math.max(1, ...boxes.map((box) => box[2][side])));
  const scale = Math.min(360 / widest, 220 / tallest);
  return make('figure', {},
    make('figcaption', { className: 'legend' }, boxes.map(([kind, name, { width, height }]) =>
      make('span', {}, make('i', { className: `swatch ${kind}` }), make('b', {}, `${name}: `), `${Math.round(width)}x${Math.round(height)} px`))),
    make('div', { className: 'boxes', style: `height:${tallest * scale + 4}px` }, boxes.map(([kind, , { width, height }]) =>
      make('div', { className: kind, style: `width:${width * scale}px;height:${height * scale}px` }))));
}

function drawMeasures(state) {
  const { columns, rows, scrolled_back: back, visible, screen, cell, container, columns_before: before } = state.measured;
  const pixels = (box) => box && `${+Number(box.width).toFixed(2)}x${+Number(box.height).toFixed(2)} px`;
  const [, ptyColumns, ptyRows] = timelines[0].layoutOf(timelines[0].frameAt(state.seq));
  const facts = [
    ['PTY', `${ptyColumns}x${ptyRows}`], ['renderer', `${columns}x${rows}`], ['columns before the step', before],
    ['screen', pixels(screen)], ['cell', pixels(cell)], ['container', pixels(container)],
    ['scrolled back', back > 0 && counted(back, 'row')], ['pane', !visible && 'hidden'],
  ];
  return make('p', { className: 'measures quiet' }, joined(facts.filter(([, value]) => value).map(([name, value]) => `${name} ${value}`), ' · '));
}

function drawEvidence(state, place, problem = null) {
  const sides = problem?.pictures.length ? [] : problem ? [timelines.length - 1] : [...timelines.keys()];
  const screens = sides.map((side) => {
    const index = timelines[side].frameAt(state.seq);
    const screen = new Screen(side, { rows: timelines[side].layoutOf(index)[2] });
    screen.show(index);
    if (!SIDES[side]) screen.caption.prepend(make('b', {}, 'What the bytes make '));
    const back = side === timelines.length - 1 ? state.measured?.scrolled_back : 0;
    if (back) screen.reveal(-back, true);
    return screen.figure;
  });
  const boxes = state.measured && ABOUT_PIXELS.includes(problem?.rule) && drawBoxes(state.measured, problem.rule);
  const shots = state.screenshots.length > 0 && drawScreenshots(state, place);
  const beside = boxes && shots ? [boxes] : present([boxes, screens]);
  // They stand side by side only where a whole row has room.
  const columns = Math.max(0, ...sides.map((side) => timelines[side].layoutOf(timelines[side].frameAt(state.seq))[1]));
  const style = `--least:${Math.max(440, Math.ceil(columns * gridOf(SMALLEST_FONT).width) + SCREEN_MARGIN)}px`;
  const parts = shots && beside.length ? [shots, make('div', { className: 'stack' }, beside)] : [shots, beside];
  return [state.measured && drawMeasures(state), make('div', { className: 'pair evidence', style }, parts)];
}

function drawState(state, rule) {
  const checks = state.checks.map((check, index) => [data.rules[index].name, check]).filter(([name, check]) => check[0] !== 'not-applicable' || name === rule);
  checks.sort((one, other) => rankOf([one[1]]) - rankOf([other[1]]));
  const leads = ([name, check]) => check[0] !== 'pass' || name === rule;
  const table = (listed) => make('table', { className: 'checks' }, listed.map(([name, check]) => {
    const problem = check[0] !== 'pass' && data.problems.findLast((each) => each.rule === name && each.states[0] <= state.index);
    return make('tr', {}, make('td', { className: outcomeOf(check) }, OUTCOMES[outcomeOf(check)][0]),
      make('th', {}, problem ? link(problem.address, name) : name), make('td', {}, check[2] && 'accepted: ', check[1]));
  }));
  const passing = checks.filter((each) => !leads(each));
  const at = data.states.indexOf(state);
  const place = new Place(`${addressOfState(state)}${rule ? `&rule=${encodeURIComponent(rule)}` : ''}`);
  const beside = (other, label) => other && link(addressOfState(other), label);
  fill(byId('state'),
    make('h2', {}, `State ${state.name}`),
    make('p', { className: 'links' }, joined([
      `seq ${state.seq}, ${clock(state.millis)}`, link(`seq=${state.seq}`, 'Show it in the replay'),
      beside(data.states[at - 1], '‹ Previous'), beside(data.states[at + 1], 'Next ›'), link('states', 'Close'),
    ], ' · ')),
    table(checks.filter(leads)),
    passing.length > 0 && make('details', {}, make('summary', {}, `${counted(passing.length, 'check')} passed`), table(passing)),
    drawEvidence(state, place));
  return place;
}

function drawMatrix() {
  const ruleRanks = data.rules.map((_, index) => rankOf(data.states.map((state) => state.checks[index])));
  const rules = [...data.rules.keys()].sort((one, other) => ruleRanks[one] - ruleRanks[other]);
  const states = data.states.map((state) => [rankOf(state.checks), state]).sort((one, other) => one[0] - other[0]);
  const head = make('tr', {}, make('td'), rules.map((index) =>
    make('th', { scope: 'col', title: data.rules[index].summary, className: Object.keys(OUTCOMES)[ruleRanks[index]] }, make('span', {}, data.rules[index].name))));
  const rows = states.map(([, state]) => {
    const address = addressOfState(state);
    return make('tr', {}, make('th', { scope: 'row' }, link(address, state.name)), rules.map((index) => {
      const outcome = outcomeOf(state.checks[index]);
      const title = `${data.rules[index].name} at ${state.name}: ${OUTCOMES[outcome][1]}: ${state.checks[index][1]}`;
      const href = `#${address}&rule=${data.rules[index].name}`;
      return make('td', { className: outcome }, make('a', { href, title, 'aria-label': title, tabIndex: -1 }, OUTCOMES[outcome][0]));
    }));
  });
  fill(byId('matrix'), make('thead', {}, head), make('tbody', {}, rows));
  fill(byId('matrix-legend'), Object.entries(OUTCOMES).map(([outcome, [sign, meaning]]) => make('span', {}, make('b', { className: outcome }, sign), ` ${meaning}`)),
    make('span', { className: 'quiet' }, 'What failed comes first. A state opens with its reasons.'));
  fill(byId('unused'), data.unused_rules.length > 0 && `Never applied: ${data.unused_rules.join(', ')}.`);
  fill(byId('lags'), data.lags.length > 0 && [make('h2', {}, 'Resize lag'), drawLags(data.lags)]);
}

// A bar has the colour of its check. The rule judges only the last resize of a step of the lab.
function drawLags(lags) {
  const longest = Math.max(data.lag_limit, ...lags.map(({ lag }) => lag ?? 0));
  const limit = lags.some(({ check }) => check) ? `Where it is judged, the limit is ${data.lag_limit} ms.` : 'No rule judges it outside the lab.';
  return [quiet(`From a resize to the first text after it. ${limit}`), lags.map(({ seq, size, lag, check }) => {
    const outcome = check ? outcomeOf([check.outcome, '', check.accepted]) : 'not-applicable';
    const state = check && statesByIndex.get(check.state);
    return make('div', { className: `lag ${outcome}` }, link(`seq=${seq}`, `${clock(millisAt(seq))} to ${size}`), make('div', {},
      lag != null && make('i', { style: `width:${(55 * lag) / longest}%` }),
      lag == null ? 'no text before the next' : `${Math.round(lag)} ms`,
      check ? [`, ${OUTCOMES[outcome][1]}`, state && [' at ', linkToState(state)]] : lag > data.lag_limit && ', not judged'));
  })];
}
