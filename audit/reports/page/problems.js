// The findings, and the failing checks that have none. Each is a card, which is drawn when it is opened.
const OPEN_AT_FIRST = 10;
const cards = new Map();

const gradeOf = (problem) => (problem.accepted ? 'accepted' : problem.severity);
const SIGNS = { error: '✗', warning: '▲', accepted: '○' };
const drawGrade = (problem) => make('span', { className: `grade ${gradeOf(problem)}` }, `${SIGNS[gradeOf(problem)]} ${problem.accepted ? 'accepted ' : ''}${problem.severity}`);

function drawBytes(told) {
  if (!told.bytes?.length) return null;
  const rows = told.bytes.map(({ offset, sequence, meaning, guilty, begins }) => {
    const cells = [guilty ? '▶' : '', offset ?? '', sequence.replace(/^(text ".{32}).{3,}/u, '$1…"'), meaning, begins ? "◀ the host's fault begins here" : ''];
    return make('tr', { className: guilty ? 'guilty' : '' }, cells.map((text) => make('td', {}, text)));
  });
  const head = make('tr', {}, ['', 'byte', `event ${told.seq}`, 'meaning'].map((text) => make('th', {}, text)));
  return make('div', { className: 'scrolls' }, make('table', { className: 'bytes' }, head, rows));
}

// Misdelivered bytes also hold text that was meant to go, such as a spinner's, so that has no count.
function drawLines({ lines, line_count: count }, rule) {
  if (!lines?.length) return null;
  const more = count > lines.length ? `\n… and ${number(count - lines.length)} more` : '';
  const title = rule === 'bytes-delivered' ? 'The text that it concerns' : `Its ${counted(count, 'line')} as text`;
  return make('details', {}, make('summary', {}, title), make('pre', {}, lines.join('\n') + more));
}

// One of the times that it happened, from 1 on.
function drawTime(problem, time, place) {
  const told = problem.later?.[time - 2] ?? problem;
  const picture = problem.pictures[time - 1];
  const address = `${problem.address}${time > 1 ? `&time=${time}` : ''}`;
  const states = problem.states.map((index) => statesByIndex.get(index));
  const reason = data.accepted_for[problem.rule];
  const isOfALag = problem.rule === 'resize-lag';
  const withTheLost = picture?.find((panel) => !panel.side && panel.seq < told.shown_seq && panel.marks.some(([, , role]) => role === 'lost'));
  return [
    time > 1 && quiet(`At seq ${told.seq}, byte ${told.offset}: ${told.sequence} · ${clock(millisAt(told.seq))}`),
    make('p', { className: 'explanation' }, told.explanation),
    problem.accepted && make('p', {}, `This is a known fault, which does not fail the run${reason ? `: ${reason}` : '.'}`),
    picture && drawPicture(picture, problem, address),
    isOfALag && drawLags(data.lags.filter((lag) => lag.check)),
    problem.of_a_state && !isOfALag && states[0] && drawEvidence(states[0], place, problem),
    drawBytes(told),
    problem.advice && make('p', {}, make('b', {}, 'To fix it: '), problem.advice),
    make('p', { className: 'links' }, joined([
      withTheLost && link(`${address}&seq=${withTheLost.seq}`, 'Show the lost lines in the replay'),
      link(`${address}&seq=${told.shown_seq}`, 'Show its frame in the replay'),
      states.length > 0 && time === 1 && make('span', {}, states.length > 1 ? 'States: ' : 'State: ', joined(states.slice(0, 30).map(linkToState), ', '), states.length > 30 && ', …'),
      link(address, 'Link to this'),
    ], ' · ')),
    drawLines(told, problem.rule),
  ];
}

// Where a cause occurred several times, each of the first few can be shown.
function drawCardBody(problem, place) {
  const shown = make('div');
  const times = Array.from({ length: 1 + (problem.later?.length ?? 0) }, (_, index) => index + 1);
  const buttons = place.buttons('time', times, times, (time) => fill(shown, drawTime(problem, time, place)));
  const which = times.length < problem.repeats ? `Of the first ${times.length}, show` : 'Show';
  return make('div', { className: 'body' },
    times.length > 1 && make('p', { className: 'choices occurrences' }, `It happened ${counted(problem.repeats, 'time')}. ${which} time `, buttons), shown);
}

function drawCard(problem, rank) {
  const facts = [
    problem.party && problem.party !== 'unknown' && `the ${problem.party}'s fault`,
    problem.proof && `proof: ${problem.proof}`,
    problem.of_a_state ? `at ${statesByIndex.get(problem.states[0]).name}` : `${problem.party === 'host' ? 'from' : 'at'} seq ${problem.seq}, byte ${problem.offset}: ${problem.sequence}`,
    clock(millisAt(problem.seq)),
    problem.repeats > 1 && counted(problem.repeats, 'time'),
    problem.states.length > 1 && counted(problem.states.length, 'state'),
  ];
  const summary = make('summary', {}, drawGrade(problem), ' ', make('h2', {}, problem.rule), ' ', make('span', { className: 'quiet' }, present(facts).join(' · ')));
  const card = make('details', { className: `card ${gradeOf(problem)}`, 'data-address': problem.address }, summary);
  card.place = new Place(problem.address);
  card.unfold = () => {
    card.open = true;
    if (card.children.length === 1) card.append(drawCardBody(problem, card.place));
  };
  card.ontoggle = () => card.open && card.unfold();
  // The address follows the card that is being read. A click on its summary has not toggled it yet.
  card.onclick = ({ target }) => rewriteTheAddress(card.open && summary.contains(target) ? 'findings' : card.place.address);
  if (rank < OPEN_AT_FIRST) card.unfold();
  cards.set(problem.address, card);
  return card;
}

function drawProblems() {
  const none = data.judged ? 'No rule found a fault. ' : 'No rule applies: the recording shows no text. ';
  fill(byId('findings-view'), data.problems.map(drawCard), !data.problems.length && make('p', {}, none, link('replay', 'Watch the replay'), '.'));
}
