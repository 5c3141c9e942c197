// The heading, and which view the address names.
const VIEWS = { findings: drawProblems, states: drawMatrix, replay: () => (replay = new Replay()) };
const drawnViews = new Set();
let replay = null;
let lastState = null;

function drawHeading() {
  const rulesOf = (grade) => [...new Set(data.problems.filter((problem) => gradeOf(problem) === grade).map((problem) => problem.rule))];
  const accepted = rulesOf('accepted');
  let [verdict, kind] = data.passed ? ['PASS', 'pass'] : ['FAIL', 'error'];
  if (data.passed && accepted.length) [verdict, kind] = ['PASS, with accepted faults', 'accepted'];
  if (!data.judged) [verdict, kind] = ['NOTHING JUDGED', 'warning'];
  document.title = `${verdict} ${data.name} · ptyscope`;
  Object.assign(byId('verdict'), { textContent: verdict, className: kind });
  byId('name').textContent = data.name;
  const said = [['Fails', rulesOf('error')], ['Warns of', rulesOf('warning')], ['Accepted as known:', accepted]];
  byId('summary').textContent = said.filter(([, rules]) => rules.length).map(([verb, rules]) => `${verb} ${rules.join(', ')}.`).join(' ');
  byId('facts').textContent = [data.program, data.started_at, clock(data.millis, 1), data.scrubbed && 'its text is scrubbed'].filter(Boolean).join(' · ');
  byId('to-findings').append(` (${number(data.problems.length)})`);
  fill(byId('left-out'), data.left_out.length ? ['Left out of this report:', make('ul', {}, data.left_out.map((what) => make('li', {}, what)))] : 'Nothing was left out of this report.');
}

function showView(name) {
  for (const view of Object.keys(VIEWS)) {
    byId(`${view}-view`).hidden = view !== name;
    byId(`to-${view}`).ariaCurrent = view === name ? 'page' : null;
  }
  if (!drawnViews.has(name)) VIEWS[name]();
  drawnViews.add(name);
  if (name !== 'replay') replay?.pause();
}

function route() {
  [knownHash, dueAddress] = [location.hash, null];
  const address = new URLSearchParams(location.hash.slice(1));
  const named = address.has('check') ? `check=${address.get('check')}&outcome=${address.get('outcome') ?? 'fail'}` : `finding=${address.get('finding')}`;
  const problem = data.problems.find((each) => each.address === named) ?? null;
  const state = data.states.find((each) => each.name === address.get('state') && [null, String(each.seq)].includes(address.get('at')));
  const isLost = ((address.has('finding') || address.has('check')) && !problem) || (address.has('state') && !state);
  Object.assign(byId('lost'), { hidden: !isLost, textContent: `This report has nothing at ${location.hash}.` });
  if (['seq', 't', 'replay'].some((key) => address.has(key))) {
    const arrives = byId('replay-view').hidden;
    showView('replay');
    replay.open(address, problem, !history.state);
    if (address.has('replay') || (replay.search.query && !address.has('q'))) rewriteTheAddress(replay.address);
    if (arrives) {
      byId('track').focus({ preventScroll: true });
      byId('tabs').scrollIntoView();
    }
  } else if (address.has('state') || address.has('states')) {
    showView('states');
    byId('state').hidden = !state;
    if (state) {
      drawState(state, address.get('rule')).open(address);
      byId('state').focus({ preventScroll: true });
      byId('tabs').scrollIntoView();
    } else if (lastState && hasLostTheFocus()) {
      [...byId('matrix').querySelectorAll('th a')].find((each) => each.getAttribute('href') === `#${addressOfState(lastState)}`).focus();
    }
    lastState = state;
  } else {
    showView('findings');
    const card = cards.get(problem?.address);
    card?.unfold();
    card?.place.open(address);
    card?.firstChild.focus({ preventScroll: true });
    queueMicrotask(() => card?.scrollIntoView()); // once the pictures above it have their height
  }
  history.replaceState('visited', '');
  if (location.hash && !isLost) document.querySelector('#tabs [aria-current]').hash = location.hash;
}

const hasLostTheFocus = () => document.activeElement === document.body || !document.activeElement.getClientRects().length;

// For when what had the focus has been hidden or drawn anew.
function keepTheFocus() {
  const home = byId('replay-view').hidden ? document.querySelector('#tabs [aria-current]') : byId('track');
  if (hasLostTheFocus()) home.focus({ preventScroll: true });
}

// Arrow keys, Home and End are never taken here. They belong to whatever has the focus.
function pressAnywhere(event) {
  const button = { k: 'play', ',': 'previous-frame', '.': 'next-frame', '[': 'previous-mark', ']': 'next-mark', p: 'previous-finding', n: 'next-finding' }[event.key];
  const isTyping = event.target.matches?.('input[type=search], select');
  if (byId('replay-view').hidden || isTyping || event.altKey || event.ctrlKey || event.metaKey || !(button || event.key === '/')) return;
  event.preventDefault();
  if (button) byId(button).click();
  else byId('query').focus();
}

history.scrollRestoration = 'manual';
addEventListener('hashchange', () => (route(), keepTheFocus()));
addEventListener('click', ({ target }) => {
  if (target.closest('a')) writeTheAddress(); // before the page is left
  if (target.closest('button')) keepTheFocus();
});
addEventListener('keydown', pressAnywhere);
drawHeading();
route();
