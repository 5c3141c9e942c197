// Finds a text in all that was ever printed, in any case and however it was wrapped.
const MOST_HITS = 100;

// A hit is a line that was printed, or a row that only some frames have, such as one of a counter.
function hitsOf(side, query) {
  const timeline = timelines[side];
  const wanted = withoutLayout(query).toLowerCase();
  const hits = (wanted ? occurrencesOf(timeline, wanted) : []).map((lives) => ({
    side, lives, entries: [], seq: Math.max(...lives.map((life) => timeline.lives[life][1])),
    text: lives.map((life) => plainText(timeline.texts[timeline.lives[life][0]]).trim()).join(' '),
  }));
  const lives = new Set(hits.flatMap((hit) => hit.lives));
  const others = new Map();
  timeline.searchable ??= timeline.texts.map((text) => withoutLayout(text).toLowerCase());
  timeline.entries.forEach(([text, life], entry) => {
    const holdsIt = wanted ? timeline.searchable[text].includes(wanted) : timeline.texts[text].includes(query.trim());
    if (!holdsIt || lives.has(life) || timeline.firstFrames[entry] < 0) return;
    const key = life === NO_LIFE ? `text ${text}` : life;
    const seq = timeline.seqs[timeline.firstFrames[entry]];
    if (!others.has(key)) others.set(key, { side, lives: [], entries: [], life, seq, text: plainText(timeline.texts[text]).trim() });
    others.get(key).entries.push(entry);
  });
  return [...hits, ...others.values()].sort((one, other) => one.seq - other.seq);
}

class Search {
  constructor() {
    this.query = '';
    this.hits = [];
    this.found = timelines.map(() => ({ lives: new Set(), entries: new Set() }));
  }

  find(query) {
    if (query === this.query) return;
    this.query = query;
    const bySide = timelines.map((_, side) => (query.trim() ? hitsOf(side, query) : []));
    // The renderer's hits are the same lines again, unless the host has lost or repeated some.
    this.counts = bySide.map((hits) => hits.length);
    this.hits = bySide[this.counts[0] ? 0 : bySide.length - 1];
    this.found = bySide.map((hits) => ({ lives: new Set(hits.flatMap((hit) => hit.lives)), entries: new Set(hits.flatMap((hit) => hit.entries)) }));
    this.count = make('p', { className: 'quiet' });
    this.list = make('ol');
    this.listed = 0;
    this.more = make('button', { onclick: () => this.listMore().focus() }, 'More');
    fill(byId('hits'), query.trim() && [this.count, this.list, this.more]);
    this.listMore();
  }

  isHit(side, entry) {
    return this.found[side].entries.has(entry) || this.found[side].lives.has(timelines[side].entries[entry]?.[1]);
  }

  listMore() {
    const items = this.hits.slice(this.listed, (this.listed += MOST_HITS)).map((hit) => {
      const timeline = timelines[hit.side];
      const life = hit.lives[0] ?? hit.life;
      const address = life === NO_LIFE ? `seq=${hit.seq}` : addressOfLine(hit.side, life, hit.seq);
      const at = Math.max(hit.text.toLowerCase().indexOf(this.query.trim().toLowerCase()) - 20, 0);
      return make('li', {}, link(`${address}&q=${encodeURIComponent(this.query)}`,
        make('span', { className: 'quiet' }, `${clock(timeline.millisAt(hit.seq))}${hit.side ? ' renderer' : ''} `), at > 0 && '…', hit.text.slice(at, at + 160)));
    });
    this.list.append(...items);
    this.more.hidden = this.listed >= this.hits.length;
    return items[0]?.firstChild;
  }

  // Says how many of the hits this frame has, and steps through those from the bottom up.
  tellOf(screens) {
    if (!this.query.trim()) return;
    const here = screens.flatMap((screen) => [...screen.view.rowsWhere((entry) => this.isHit(screen.side, entry))].map((y) => [screen, y]));
    const step = () => {
      const [screen, y] = here[(here.findIndex(([each, row]) => each.selected === row) + 1) % here.length];
      screen.select(y);
      screen.onSelect(screen);
    };
    const [printed, got = printed] = this.counts;
    const rows = screens.length > 1 ? 'its rows' : `the ${counted(here.length, 'row')}`;
    fill(this.count, `Printed ${counted(printed, 'time')}. `, got !== printed && `The renderer got it ${counted(got, 'time')}. `,
      here.length ? make('button', { id: 'next-hit', onclick: step }, `Step through ${rows} in this frame`) : this.hits.length > 0 && 'It is not in this frame.');
  }
}
