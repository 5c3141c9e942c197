// Reads a timeline. projection/timeline says what its tables mean.
const KEYFRAME = 128;
const NO_LIFE = -1;
const MOST_HISTORY = 500000; // rows; a browser cannot scroll much further

// One string for each cell. The right half of a wide character is empty.
const cellsOf = (text) => (text.match(/[^\x08](?:\x08.)*/gsu) ?? []).map((cell) => (cell === '\t' ? '' : cell.replaceAll('\b', '')));
const plainText = (text) => text.replace(/[\x08\t]/g, '');

// Where each row of a line begins. A wide character is never split.
function rowStarts(text, columns) {
  const starts = [0];
  if (text.length <= columns) return starts;
  const cells = cellsOf(text);
  for (let at = columns; at < cells.length; at += columns) {
    if (cells[at] === '') at -= 1;
    starts.push(at);
  }
  return starts;
}

class Timeline {
  constructor(tables) {
    Object.assign(this, tables);
    this.seqs = [];
    this.millis = [];
    this.firstFrames = new Int32Array(this.entries.length).fill(-1); // that has each entry on screen
    this.layoutStarts = this.layouts.map((layout) => layout[0]);
    this.keyframes = [];
    this.timeOf = new Map();
    for (let at = 0; at < this.times.length; at += 2) this.timeOf.set(this.times[at], this.times[at + 1]);
    let screen = [];
    this.frames.forEach((frame, index) => {
      this.seqs.push((this.seqs[index - 1] ?? 0) + frame[0]);
      this.millis.push((this.millis[index - 1] ?? 0) + frame[1]);
      screen = this.advance(screen, index);
      if (index % KEYFRAME === 0) this.keyframes.push(screen.slice());
      for (let at = 8; at < frame.length; at += 2) if (this.firstFrames[frame[at]] < 0) this.firstFrames[frame[at]] = index;
    });
    this.expanded = { index: -1, entries: [] };
  }

  frameAt(seq) {
    return Math.max(lastAtMost(this.seqs, seq), 0);
  }

  millisAt(seq) {
    return this.timeOf.get(seq) ?? this.millis[this.frameAt(seq)];
  }

  layoutOf(index) {
    return this.layouts[lastAtMost(this.layoutStarts, index)];
  }

  advance(screen, index) {
    const frame = this.frames[index];
    const [first, , rows] = this.layoutOf(index);
    if (first === index) screen = new Array(rows).fill(0);
    else if (frame[2]) screen.copyWithin(0, frame[2]).fill(0, rows - frame[2]);
    for (let at = 7; at < frame.length; at += 2) screen[frame[at]] = frame[at + 1];
    return screen;
  }

  // Each list of history is told in terms of the one before.
  historyList(index, columns) {
    let { expanded } = this;
    if (expanded.index === index) return expanded;
    if (expanded.index > index) expanded = { index: -1, entries: new Int32Array() };
    let { entries } = expanded;
    for (const items of this.histories.slice(expanded.index + 1, index + 1)) {
      const next = new Int32Array(items.reduce((length, item) => length + (item[1] ?? 1), 0));
      let at = 0;
      for (const item of items) {
        if (typeof item === 'number') next[at] = item;
        else next.set(entries.subarray(item[0], item[0] + item[1]), at);
        at += item[1] ?? 1;
      }
      entries = next;
    }
    const tops = new Float64Array(entries.length + 1);
    entries.forEach((entry, at) => {
      tops[at + 1] = tops[at] + (entry < 0 ? -entry : rowStarts(this.textOf(entry), columns).length);
    });
    return (this.expanded = { index, entries, tops });
  }

  textOf(entry) {
    return this.texts[this.entries[entry][0]];
  }

  view(index) {
    let screen = this.keyframes[Math.floor(index / KEYFRAME)].slice();
    for (let at = index - (index % KEYFRAME) + 1; at <= index; at += 1) screen = this.advance(screen, at);
    return new View(this, index, screen);
  }
}

// One frame with its history. The screen's first row is 0, and those of history are below it.
class View {
  constructor(timeline, index, screen) {
    const [, columns, rows, list] = timeline.layoutOf(index);
    const [, , , x, y, entries, historyRows] = timeline.frames[index];
    Object.assign(this, { timeline, index, screen, columns, rows, alternate: list < 0, cursor: y < 0 ? null : [x, y] });
    this.history = list < 0 ? null : timeline.historyList(list, columns);
    this.historyEntries = entries;
    this.historyRows = Math.min(historyRows, MOST_HISTORY);
    this.bottom = this.history?.tops[entries] ?? 0;
  }

  // The entry on a row, and which of its rows that is. A negative entry was left out.
  entryAt(y) {
    if (y >= 0) return [this.screen[y] ?? 0, 0];
    const at = lastAtMost(this.history.tops, this.bottom + y);
    return [this.history.entries[at] ?? 0, this.bottom + y - this.history.tops[at]];
  }

  rowAt(y) {
    const [entry, part] = this.entryAt(y);
    if (entry < 0) return { key: 'left out', leftOut: true, life: NO_LIFE };
    const [text, life, ...runs] = this.timeline.entries[entry];
    const starts = rowStarts(this.timeline.texts[text], this.columns);
    const end = starts[part + 1] ?? starts[part] + this.columns;
    return { key: `${entry}/${part}`, entry, life, text: this.timeline.texts[text], runs, start: starts[part], end };
  }

  // The first row of each entry that passes a test, from the bottom up.
  *rowsWhere(test) {
    for (let y = this.rows - 1; y >= 0; y -= 1) if (test(this.screen[y])) yield y;
    for (let at = this.history ? this.historyEntries - 1 : -1; at >= 0; at -= 1) {
      const { tops, entries } = this.history;
      if (tops[at + 1] - this.bottom <= -this.historyRows) return;
      if (entries[at] >= 0 && test(entries[at])) yield Math.max(tops[at] - this.bottom, -this.historyRows);
    }
  }

  rowOfLife(life) {
    return [...this.rowsWhere((entry) => this.timeline.entries[entry][1] === life)].at(-1) ?? null;
  }
}

const timelines = data.timelines.map((tables) => new Timeline(tables));
const SIDES = timelines.length > 1 ? ['What the PTY gave out', 'What the renderer got'] : [''];
