// The replay: the screens at one moment, and all that moves that moment.
const LONGEST_PAUSE = 1000; // milliseconds, when pauses are skipped
const HISTORY_IN_VIEW = 4; // rows, which show that there is more to scroll to

class Replay {
  constructor() {
    const rows = Math.max(...timelines.map((timeline) => timeline.layouts.reduce((most, layout) => Math.max(most, layout[2]), 0))) + HISTORY_IN_VIEW;
    this.screens = timelines.map((_, side) => new Screen(side, { rows, onSelect: (screen) => this.selectIn(screen) }));
    this.search = new Search();
    this.seekBar = new SeekBar((millis) => this.step(() => this.goToTime(millis)));
    Object.assign(this, { seq: 0, millis: 0, problem: null, time: null, line: null, playing: null });
    fill(byId('screens'), this.screens.map((screen) => screen.figure));
    byId('skip').checked = data.millis > 300000;
    byId('play').onclick = () => (this.playing ? this.step(() => {}) : this.play());
    for (const [way, by] of [['previous', -1], ['next', 1]]) {
      byId(`${way}-frame`).onclick = () => this.stepByFrame(by);
      byId(`${way}-mark`).onclick = () => this.stepToStop(STOPS.mark, by);
      byId(`${way}-finding`).onclick = () => this.stepToStop(STOPS.finding, by);
    }
    byId('track').onkeydown = (event) => this.pressOnTheTrack(event);
    byId('query').oninput = () => this.step(() => this.search.find(byId('query').value));
    byId('search').onsubmit = (event) => {
      event.preventDefault();
      byId('hits').querySelector('a')?.focus();
    };
  }

  // From an address. It names a moment, and may name a finding, a line and a search.
  // A search goes along when a link is followed, and not when the reader goes back.
  open(address, problem, isFollowed) {
    this.pause();
    const side = +(address.get('side') === 'renderer' && timelines.length > 1);
    const life = Number.parseInt(address.get('line'), 10);
    [this.problem, this.time] = [problem, problem && Number.parseInt(address.get('time'), 10)];
    this.line = timelines[side].lives[life] ? { side, life } : null;
    this.search.find((byId('query').value = address.get('q') ?? (isFollowed ? this.search.query : '')));
    if (address.has('t')) this.goToTime(Math.round(1000 * (Number.parseFloat(address.get('t')) || 0)));
    else if (address.has('seq')) this.goTo(Number.parseInt(address.get('seq'), 10) || 0);
    else if (!this.screens[0].view) this.goTo(data.last_seq);
    this.show();
    this.revealTheMarks();
    for (const screen of this.screens) screen.select(this.line?.side === screen.side ? screen.view.rowOfLife(life) : null);
    this.tellOfTheLine();
  }

  get address() {
    const { problem, time, seq, millis, line, search } = this;
    const moment = millis === millisAt(seq) ? `seq=${seq}` : `t=${Math.floor(millis) / 1000}`;
    return present([
      problem?.address, time ? `time=${time}` : null, moment, line && `line=${line.life}`, line?.side ? 'side=renderer' : null, search.query ? `q=${encodeURIComponent(search.query)}` : null,
    ]).join('&');
  }

  goTo(seq) {
    this.seq = clamp(seq, 0, data.last_seq);
    this.millis = millisAt(this.seq);
  }

  goToTime(millis) {
    this.millis = clamp(millis, 0, moments.end);
    this.seq = this.millis >= moments.end ? data.last_seq : moments.seqs[Math.max(lastAtMost(moments.millis, this.millis), 0)];
  }

  // A small move. It changes the address, but adds no page for Back to return to.
  step(move) {
    this.pause();
    move();
    this.show();
    rewriteTheAddress(this.address);
  }

  stepByFrame(by) {
    this.step(() => this.goTo(moments.seqs[clamp(momentAt(this.seq) + by, 0, moments.seqs.length - 1)]));
  }

  stepToStop(stops, by) {
    const at = stops.findIndex((stop) => stop.problem && stop.problem === this.problem && stop.seq === this.seq);
    const nearest = by > 0 ? stops.find((stop) => stop.seq > this.seq) : stops.findLast((stop) => stop.seq < this.seq);
    const stop = at >= 0 ? stops[at + by] : nearest;
    if (stop) leaveFor(stop.address);
  }

  pressOnTheTrack(event) {
    const tenth = this.seekBar.span / 10;
    const moves = {
      ArrowLeft: () => this.stepByFrame(-1),
      ArrowRight: () => this.stepByFrame(1),
      PageUp: () => this.step(() => this.goToTime(this.millis + tenth)),
      PageDown: () => this.step(() => this.goToTime(this.millis - tenth)),
      Home: () => this.step(() => this.goTo(0)),
      End: () => this.step(() => this.goTo(data.last_seq)),
      ' ': () => byId('play').click(),
    };
    if (!moves[event.key] || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    moves[event.key]();
  }

  play() {
    if (momentAt(this.seq) === moments.seqs.length - 1) this.goTo(0);
    for (const screen of this.screens) screen.follows = true;
    let last = performance.now();
    const tick = () => {
      const now = performance.now();
      const next = moments.millis[momentAt(this.seq) + 1] ?? moments.end;
      const from = byId('skip').checked ? Math.max(this.millis, next - LONGEST_PAUSE) : this.millis;
      this.goToTime(from + (now - last) * byId('speed').value);
      last = now;
      this.playing = requestAnimationFrame(tick);
      if (this.millis >= moments.end) this.step(() => {});
      else this.show();
      rewriteTheAddress(this.address);
    };
    this.playing = requestAnimationFrame(tick);
    byId('play').textContent = 'Pause';
  }

  pause() {
    cancelAnimationFrame(this.playing);
    this.playing = null;
    byId('play').textContent = 'Play';
  }

  // The finding's panels that are of the frame that a side shows.
  panelsOn(screen) {
    const frame = screen.timeline.frameAt(this.seq);
    const pictures = this.time ? this.problem.pictures.slice(this.time - 1, this.time) : (this.problem?.pictures ?? []);
    return pictures.flat().filter((panel) => panel.side === screen.side && screen.timeline.frameAt(panel.seq) === frame);
  }

  marksOn(screen) {
    return this.panelsOn(screen).flatMap((panel) => panel.marks);
  }

  gapsOn(screen) {
    return new Map(this.panelsOn(screen).flatMap((panel) => panel.rows.filter((item) => 'gap' in item).map((item) => [Math.min(item.y, panel.size[1] - 1), gapText(item)])));
  }

  revealTheMarks() {
    for (const screen of this.screens) {
      const marks = this.marksOn(screen);
      const first = marks.find(([, , role]) => role === 'new' || role === 'lost') ?? [...screen.gaps][0] ?? marks[0];
      screen.follows = true;
      if (first) screen.reveal(first[0]);
      else screen.layOut();
    }
  }

  show() {
    const { seq, millis, search } = this;
    const roles = new Set();
    for (const screen of this.screens) {
      const marks = this.marksOn(screen);
      marks.forEach(([, , role]) => roles.add(role));
      screen.gaps = this.gapsOn(screen);
      if (screen.gaps.size) roles.add('gap');
      screen.roleOf = (y, row) => {
        const mark = marks.find(([first, count]) => y >= first && y < first + count);
        return search.isHit(screen.side, row.entry) ? 'role-hit' : mark && `role-${mark[2]}`;
      };
      screen.show(screen.timeline.frameAt(seq));
    }
    const time = data.millis ? `${clock(millis)} of ${clock(data.millis)}` : 'The recording has no times';
    const position = `${time} · frame ${number(momentAt(seq) + 1)} of ${number(moments.seqs.length)} · seq ${seq}`;
    byId('position').textContent = position;
    this.seekBar.moveTo(millis, position);
    if (seq === this.toldOf && this.playing) return;
    this.toldOf = seq;
    const here = Object.values(STOPS).flatMap((stops) => stops.filter((stop) => stop.seq === seq));
    fill(byId('here'), here.slice(0, 8).map(({ kind, sign, name, problem, state }) => [' · ', make(problem || state ? 'a' : 'span',
      { className: kind, href: `#${problem?.address ?? (state && addressOfState(state))}` }, `${sign} ${name}`)]));
    fill(byId('replay-legend'), drawLegend(roles));
    const hadTheFocus = document.activeElement?.id === 'next-hit';
    search.tellOf(this.screens);
    if (hadTheFocus) (byId('next-hit') ?? byId('query')).focus();
  }

  selectIn(screen) {
    const { life } = screen.view.rowAt(screen.selected);
    for (const other of this.screens) if (other !== screen) other.select(null);
    this.step(() => (this.line = life === NO_LIFE ? null : { side: screen.side, life }));
    this.tellOfTheLine();
  }

  tellOfTheLine() {
    const { line } = this;
    const key = line && `${line.side} ${line.life}`;
    if (key !== this.toldLine) fill(byId('life'), line ? drawLife(line.side, line.life) : quiet('Select a line to see its life.'));
    this.toldLine = key;
  }
}
