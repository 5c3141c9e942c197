// The run's time, with a stop for each finding, mark and resize.
const CLOSE_TOGETHER = 22; // pixels; closer stops become one, which lists them
const SHORTEST_SPAN = 20; // milliseconds
const MOST_LISTED = 200;

// The frames of all sides, in order. A recording with no times gets ten frames to the second.
const moments = (() => {
  const times = new Map(timelines.flatMap((timeline) => timeline.seqs.map((seq, index) => [seq, timeline.millis[index]])));
  const seqs = timelines.length > 1 ? [...times.keys()].sort((one, other) => one - other) : timelines[0].seqs;
  const millis = seqs.map((seq, index) => (data.millis ? times.get(seq) : 100 * index));
  return { seqs, millis, end: Math.max(data.millis, millis.at(-1), 1) };
})();
const knownTimes = new Map([...data.times, ...data.states.map((state) => [state.seq, state.millis]), ...timelines.flatMap((timeline) => timeline.resizes)]);
const momentAt = (seq) => Math.max(lastAtMost(moments.seqs, seq), 0);
const millisAt = (seq) => (data.millis ? (knownTimes.get(seq) ?? timelines[0].timeOf.get(seq)) : null) ?? moments.millis[momentAt(seq)];

const bySeq = (stops) => stops.map((stop) => ({ ...stop, millis: millisAt(stop.seq) })).sort((one, other) => one.seq - other.seq);
const STOPS = {
  finding: bySeq(data.problems.map((problem) => ({
    seq: problem.shown_seq, kind: gradeOf(problem), sign: SIGNS[gradeOf(problem)], label: problem.rule, problem,
    name: `${problem.accepted ? 'accepted ' : ''}${problem.severity} ${problem.rule}`, address: `${problem.address}&seq=${problem.shown_seq}`,
  }))),
  mark: bySeq(data.states.map((state) => ({ seq: state.seq, kind: 'mark', sign: '⚑', label: state.name, name: `mark ${state.name}`, address: `seq=${state.seq}`, state }))),
  resize: bySeq(timelines.flatMap((timeline, side) => timeline.resizes.map(([seq, , columns, rows]) => ({
    seq, kind: 'resize', sign: '↔', label: `${columns}x${rows}`, name: `resize ${side ? 'of the renderer ' : ''}to ${columns}x${rows}`, address: `seq=${seq}`,
  })))),
};

class SeekBar {
  constructor(seek) {
    this.element = byId('seek-bar');
    this.track = byId('track');
    this.track.ariaValueMax = moments.end / 1000;
    [this.start, this.span, this.now] = [0, moments.end, 0];
    const seekTo = (event) => seek(this.start + this.span * clamp((event.clientX - this.track.getBoundingClientRect().left) / this.track.clientWidth, 0, 1));
    this.element.onpointerdown = (event) => {
      if (event.button || event.target.closest('.stop')) return;
      event.preventDefault();
      this.track.focus({ preventScroll: true });
      this.element.setPointerCapture(event.pointerId);
      this.element.onpointermove = seekTo;
      seekTo(event);
    };
    this.element.onlostpointercapture = () => (this.element.onpointermove = null);
    byId('zoom-in').onclick = () => this.zoom(this.span / 3, this.now);
    byId('zoom-out').onclick = () => this.zoom(this.span * 3, this.now);
    onWidth(this.track, () => this.draw());
  }

  zoom(span, around) {
    this.span = clamp(span, Math.min(SHORTEST_SPAN, moments.end), moments.end);
    this.start = clamp(around - this.span / 2, 0, moments.end - this.span);
    this.draw();
  }

  moveTo(millis, description) {
    this.now = millis;
    Object.assign(this.track, { ariaValueNow: millis / 1000, ariaValueText: description });
    if (millis < this.start || millis > this.start + this.span) this.zoom(this.span, millis);
    byId('now').style.left = this.across(millis);
  }

  across(millis) {
    return `${(100 * (millis - this.start)) / this.span}%`;
  }

  draw() {
    const width = this.track.clientWidth;
    const steps = [1, 2, 5, 10, 20, 50, 100, 200, 500, ...[1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21600].map((seconds) => 1000 * seconds)];
    const step = steps.find((each) => (each * width) / this.span > 90) ?? this.span / 4;
    const ticks = [];
    for (let at = Math.ceil(this.start / step) * step; at < this.start + this.span * (1 - 40 / width); at += step) {
      ticks.push(make('span', { style: `left:${this.across(at)}` }, data.millis ? clock(at, step < 10 ? 3 : step < 100 ? 2 : +(step < 1000)) : ''));
    }
    fill(this.track, ticks);
    fill(byId('lanes'), Object.values(STOPS).filter((stops) => stops.length).map((stops) => this.drawLane(stops, width)));
    byId('now').style.left = this.across(this.now);
    byId('now').hidden = this.now < this.start || this.now > this.start + this.span;
  }

  drawLane(stops, width) {
    const xOf = (stop) => (width * (stop.millis - this.start)) / this.span;
    const groups = [];
    for (const stop of stops.filter((each) => xOf(each) >= 0 && xOf(each) <= width + 0.5)) {
      const last = groups.at(-1);
      if (last && xOf(stop) - xOf(last[0]) < CLOSE_TOGETHER + 7 * String(last.length).length * (last.length > 1)) last.push(stop);
      else groups.push([stop]);
    }
    return make('div', { className: 'lane' }, groups.map((group, index) => {
      const room = (groups[index + 1] ? xOf(groups[index + 1][0]) : width + 12) - xOf(group[0]);
      const style = `left:${this.across(group[0].millis)};max-width:${Math.max(room - 2, CLOSE_TOGETHER - 2)}px`;
      const { kind, sign, label, name, address, millis } = ['error', 'warning'].map((grade) => group.find((stop) => stop.kind === grade)).find(Boolean) ?? group[0];
      const properties = { className: `stop ${kind}`, style, tabIndex: -1 };
      if (group.length === 1) {
        const title = `${name}, ${clock(millis)}`;
        return make('a', { ...properties, href: `#${address}`, title, 'aria-label': title }, sign, room > 50 && ` ${label}`);
      }
      const title = `${group.length} stops: ${group.slice(0, 8).map((stop) => stop.name).join(', ')}`;
      return make('button', { ...properties, className: `stop group ${kind}`, title, 'aria-label': title, onclick: () => this.list(group) }, `${sign}${group.length}`);
    }));
  }

  list(group) {
    const list = byId('stops');
    const [first, last] = [group[0].millis, group.at(-1).millis];
    fill(list,
      group.slice(0, MOST_LISTED).map((stop) => make('li', {}, make('a', { href: `#${stop.address}`, className: stop.kind }, `${stop.sign} ${stop.name}`), make('span', { className: 'quiet' }, ` ${clock(stop.millis, 3)}`))),
      make('li', {}, last > first && make('button', { onclick: () => this.zoom(1.5 * (last - first), (first + last) / 2) }, `Zoom to these ${group.length}`), ' ',
        make('button', { onclick: () => ((list.hidden = true), this.track.focus()) }, 'Close')));
    list.hidden = false;
    list.querySelector('a').focus();
  }
}
