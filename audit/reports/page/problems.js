// The findings, and the failing checks that have none. Each is a card, which is drawn when it is opened.
const OPEN_AT_FIRST = 10;
const cards = new Map();

const gradeOf = (problem) => (problem.accepted ? 'accepted' : problem.severity);
const SIGNS = { error: '✗', warning: '▲', accepted: '○' };
const drawGrade = (problem) => make('span', { className: `grade ${gradeOf(problem)}` }, `${SIGNS[gradeOf(problem)]} ${problem.accepted ? 'accepted ' : ''}${problem.severity}`);

function drawBytes(problem) {
  if (!problem.bytes?.length) return null;
  const rows = problem.bytes.map(({ offset, sequence, meaning, guilty }) =>
    make('tr', { className: guilty ? 'guilty' : '' }, [guilty ? '▶' : '', offset ?? '', sequence.replace(/^(text ".{32}).{3,}/u, '$1…"'), meaning].map((text) => make('td', {}, text))));
  const head = make('tr', {}, ['', 'byte', `event ${problem.seq}`, 'meaning'].map((text) => make('th', {}, text)));
  return make('div', { className: 'scrolls' }, make('table', { className: 'bytes' }, head, rows));
}

function drawLines({ lines, line_count: count }) {
  if (!lines?.length) return null;
  const more = count > lines.length ? `\n… and ${number(count - lines.length)} more` : '';
  return make('details', {}, make('summary', {}, `Its ${counted(count, 'line')} as text`), make('pre', {}, lines.join('\n') + more));
}

function drawCardBody(problem) {
  const states = problem.states.map((index) => statesByIndex.get(index));
  const reason = data.accepted_for[problem.rule];
  const isOfALag = problem.rule === 'resize-lag';
  return make('div', { className: 'body' },
    make('p', { className: 'explanation' }, problem.explanation),
    problem.accepted && make('p', {}, `This is a known fault, which does not fail the run${reason ? `: ${reason}` : '.'}`),
    drawPictures(problem),
    isOfALag && drawLags(data.lags.filter((lag) => lag.check)),
    problem.of_a_state && !isOfALag && states[0] && drawEvidence(states[0], problem),
    drawBytes(problem),
    problem.advice && make('p', {}, make('b', {}, 'To fix it: '), problem.advice),
    make('p', { className: 'links' }, joined([
      link(`${problem.address}&seq=${problem.shown_seq}`, 'Show its frame in the replay'),
      states.length > 0 && make('span', {}, states.length > 1 ? 'States: ' : 'State: ', joined(states.slice(0, 30).map(linkToState), ', '), states.length > 30 && ', …'),
      link(problem.address, 'Link to this'),
    ], ' · ')),
    drawLines(problem));
}

function drawCard(problem, place) {
  const facts = [
    problem.party && problem.party !== 'unknown' && `the ${problem.party}'s fault`,
    problem.proof && `proof: ${problem.proof}`,
    problem.of_a_state ? `at ${statesByIndex.get(problem.states[0]).name}` : `at seq ${problem.seq}, byte ${problem.offset}: ${problem.sequence}`,
    clock(millisAt(problem.seq)),
    problem.repeats > 1 && counted(problem.repeats, 'time'),
    problem.states.length > 1 && counted(problem.states.length, 'state'),
  ];
  const summary = make('summary', {}, drawGrade(problem), ' ', make('h2', {}, problem.rule), ' ', make('span', { className: 'quiet' }, present(facts).join(' · ')));
  const card = make('details', { className: `card ${gradeOf(problem)}`, 'data-address': problem.address }, summary);
  card.unfold = () => {
    card.open = true;
    if (card.children.length === 1) card.append(drawCardBody(problem));
  };
  card.ontoggle = () => card.open && card.unfold();
  if (place < OPEN_AT_FIRST) card.unfold();
  cards.set(problem.address, card);
  return card;
}

function drawProblems() {
  const none = data.judged ? 'No rule found a fault. ' : 'No rule applies: the recording shows no text. ';
  fill(byId('findings-view'), data.problems.map(drawCard), !data.problems.length && make('p', {}, none, link('replay', 'Watch the replay'), '.'));
}
