// The life of a line, as `ptyscope blame` tells it: every copy of its text, however it was wrapped.
const SHORTEST_PART = 8; // a shorter text would be found inside others
const MOST_HAPPENINGS = 120;
const withoutLayout = (text) => text.replace(/[\s\x08\u2500-\u259f]+/g, '');

// All the lines that were ever printed, in order, as one text with no spaces or borders.
function printedText(timeline) {
  if (!timeline.printed) {
    const texts = timeline.lives.map((life) => withoutLayout(timeline.texts[life[0]]).toLowerCase());
    let length = 0;
    timeline.printed = { text: texts.join(''), starts: texts.map((text) => (length += text.length) - text.length) };
  }
  return timeline.printed;
}

// Each place where it was printed, as the lives that it spans.
function occurrencesOf(timeline, wanted) {
  const { text, starts } = printedText(timeline);
  const found = [];
  for (let at = text.indexOf(wanted); at >= 0; at = text.indexOf(wanted, at + wanted.length)) {
    const [first, last] = [lastAtMost(starts, at), lastAtMost(starts, at + wanted.length - 1)];
    if (found.at(-1)?.[0] !== first) found.push(Array.from({ length: last - first + 1 }, (_, step) => first + step));
  }
  return found;
}

function copiesOf(timeline, life) {
  const textOf = (each) => timeline.texts[timeline.lives[each][0]];
  const wanted = withoutLayout(textOf(life));
  if (!wanted) return [[life]];
  const isTheSame = wanted.length < SHORTEST_PART ? (text) => text === wanted : (text) => text.includes(wanted);
  return occurrencesOf(timeline, wanted.toLowerCase()).filter((lives) => isTheSame(withoutLayout(lives.map(textOf).join(''))));
}

function happeningsOf(timeline, lives, copy) {
  const [text, seq, offset, inHistory, repeats] = timeline.lives[lives[0]];
  const ends = lives.map((life) => timeline.lives[life].slice(5)).filter((end) => end.length);
  const end = ends.sort((one, other) => one[1] - other[1] || one[2] - other[2])[0];
  const said = (what, more) => ({ what, copy, life: lives[0], change: 0, offset: null, ...more });
  const happenings = [said(copy > 1 ? 'printed again' : 'printed', { seq, offset, change: 1 })];
  if (repeats) happenings.push(said(`repainted in place, ${counted(repeats, 'time')}`, { seq, order: Infinity }));
  if (inHistory) happenings.push(said('scrolled into history', { seq: inHistory, order: Infinity }));
  const last = timeline.lastView;
  const limit = !end && inHistory && !last.alternate && last.rowOfLife(lives[0]) == null && leavingOf(timeline, lives[0], inHistory);
  const until = end?.[1] ?? (limit || Infinity);
  for (const [at, , columns] of timeline.resizes.filter((resize) => resize[0] > seq && resize[0] < until)) {
    const [, before, , list] = timeline.layoutOf(timeline.frameAt(at - 1));
    if (list >= 0 && before !== columns && cellsOf(timeline.texts[text]).length > Math.min(before, columns)) {
      happenings.push(said('rewrapped', { seq: at, sequence: `resize to ${columns} columns` }));
    }
  }
  if (end) happenings.push(said(timeline.texts[end[0]], { seq: end[1], offset: end[2], sequence: timeline.texts[end[3]], change: -1 }));
  if (limit) happenings.push(said('passed the history limit', { seq: limit, change: -1 }));
  return happenings;
}

// The seq of the first frame in which a line of history is gone.
function leavingOf(timeline, life, since) {
  let [low, high] = [timeline.frameAt(since), timeline.frames.length - 1];
  while (low < high) {
    const middle = (low + high) >> 1;
    const view = timeline.view(middle);
    if (view.alternate || view.rowOfLife(life) != null) low = middle + 1;
    else high = middle;
  }
  return timeline.seqs[low];
}

// The first frame that has all of an event's effect.
const seqShowing = (timeline, seq) => timeline.seqs[lastAtMost(timeline.seqs, seq - 1) + 1] ?? seq;
const addressOfLine = (side, life, seq) => `seq=${seqShowing(timelines[side], seq)}&line=${life}${side ? '&side=renderer' : ''}`;

// A repaint may print the new copy before it erases the old, so only those count that outlast it.
function copiesThatStand(timeline, copies, seq) {
  const frame = timeline.frameAt(seqShowing(timeline, seq));
  const view = timeline.view(frame);
  const stands = (life) => timeline.lives[life][1] <= seq && !(timeline.lives[life][6] <= timeline.seqs[frame]) && view.rowOfLife(life) != null;
  return copies.filter((lives) => lives.every(stands)).length;
}

// Two equal lines are no fault unless a rule says so.
const isBlamed = (seq) => data.problems.some((problem) =>
  ['rows-duplicated', 'rows-left-behind'].includes(problem.rule) && [problem, ...(problem.later ?? [])].some((told) => told.seq <= seq && seq <= told.shown_seq));

function drawLife(side, life) {
  const timeline = timelines[side];
  timeline.lastView ??= timeline.view(timeline.frames.length - 1);
  const copies = copiesOf(timeline, life);
  const own = Math.max(copies.findIndex((lives) => lives.includes(life)), 0);
  const first = clamp(own - MOST_HAPPENINGS / 6, 0, Math.max(copies.length - MOST_HAPPENINGS / 3, 0));
  const told = copies.slice(first, first + MOST_HAPPENINGS / 3);
  const happenings = told.flatMap((lives, index) => happeningsOf(timeline, lives, first + index + 1));
  const placeOf = (each) => Math.min(each.order ?? each.offset ?? 0, Number.MAX_VALUE);
  happenings.sort((one, other) => one.seq - other.seq || placeOf(one) - placeOf(other) || one.copy - other.copy);
  const rows = happenings.slice(0, MOST_HAPPENINGS).map((each) => {
    const standing = each.change > 0 && copies.length > 1 ? copiesThatStand(timeline, told, each.seq) : 0;
    const place = `seq ${each.seq}${each.offset == null ? '' : `, byte ${each.offset}`}`;
    return make('li', { className: each.copy === own + 1 ? 'own' : '' },
      make('span', { className: 'what' }, `copy ${each.copy} ${each.what}`),
      standing > 1 && make('b', { className: isBlamed(each.seq) ? 'fail' : 'quiet' }, ` (${standing} copies stand)`),
      make('div', { className: 'quiet' }, joined([clock(timeline.millisAt(each.seq)), link(addressOfLine(side, each.life, each.seq), place), each.sequence || null], ' · ')));
  });
  const isCut = told.length < copies.length || happenings.length > rows.length;
  return [
    make('h2', {}, 'The life of this line'),
    make('pre', {}, plainText(timeline.texts[timeline.lives[life][0]]).trim().slice(0, 300)),
    make('ol', {}, rows),
    isCut && quiet(`It has ${counted(copies.length, 'copy').replace('copys', 'copies')}; \`ptyscope blame\` tells all.`),
  ];
}
