// A frame with its history, to scroll and to select in. Only the rows in view are drawn.
const SCREEN_MARGIN = 28; // the edge that marks history, and a scrollbar
const ROWS_BEYOND = 6;

class Screen {
  // `rows` is the height to make room for, which stays while the terminal is resized.
  constructor(side, { rows, onSelect = null }) {
    Object.assign(this, { side, timeline: timelines[side], wantedRows: rows, onSelect });
    this.sheet = make('div', { className: 'sheet' });
    this.element = make('div', { className: 'screen', tabIndex: 0, role: 'listbox', 'aria-label': SIDES[side] || 'Screen and history' }, this.sheet);
    this.caption = make('figcaption');
    this.figure = make('figure', {}, this.caption, this.element);
    this.drawn = new Map();
    this.follows = true;
    this.selected = this.wanted = null;
    this.roleOf = () => null;
    this.gaps = new Map(); // what is missing above a row
    this.element.onscroll = () => this.scrolled();
    if (onSelect) {
      this.element.onkeydown = (event) => this.press(event);
      this.sheet.onclick = (event) => this.click(event);
    }
    onWidth(this.figure, (width) => {
      this.width = width;
      if (this.view) this.layOut();
    });
  }

  show(index) {
    if (this.view?.index !== index) {
      const life = this.selected == null ? NO_LIFE : this.view.rowAt(this.selected).life;
      this.view = this.timeline.view(index);
      this.selected = life === NO_LIFE ? null : this.view.rowOfLife(life);
    }
    const { columns, rows, alternate, historyRows } = this.view;
    const history = alternate ? 'alternate screen' : `${counted(historyRows, 'row')} of history`;
    fill(this.caption, SIDES[this.side] && make('b', {}, `${SIDES[this.side]} `), `${columns}x${rows}, ${history}`);
    this.layOut();
  }

  // Bring a row into view: at the top, or else in the middle if it is not in view already.
  reveal(y, atTheTop = false) {
    this.wanted = { y, atTheTop };
    this.layOut();
  }

  layOut() {
    this.width = this.figure.clientWidth;
    if (!this.width) return;
    const { view, element } = this;
    const grid = gridFor(view.columns, this.width - SCREEN_MARGIN);
    const shape = `${grid.size} ${view.columns}`;
    const topRow = this.grid ? element.scrollTop / this.grid.height : 0;
    if (shape !== this.shape) this.forget();
    Object.assign(this, { grid, shape });
    element.style.cssText = `${fontOf(grid)}height:${this.wantedRows * grid.height + 4}px`;
    this.sheet.style.cssText = `height:${(view.historyRows + view.rows) * grid.height}px;width:${Math.ceil(view.columns * grid.width) + 8}px`;
    element.scrollTop = this.follows ? this.restingPlace() : topRow * grid.height;
    if (this.wanted) {
      const top = (view.historyRows + this.wanted.y) * grid.height;
      const inView = top >= element.scrollTop && top + grid.height <= element.scrollTop + element.clientHeight;
      if (this.wanted.atTheTop) element.scrollTop = top;
      else if (!inView) element.scrollTop = top - element.clientHeight / 3;
      this.wanted = null;
    }
    this.scrolled();
  }

  // The foot of the screen; or, if that is taller than our room, the last of its text.
  restingPlace() {
    const { view, grid: { height }, element } = this;
    const last = Math.max(view.screen.findLastIndex((entry) => entry), view.cursor?.[1] ?? 0);
    const bottom = (view.historyRows + view.rows) * height - element.clientHeight;
    return Math.max(Math.min(Math.max((view.historyRows + last + 2) * height - element.clientHeight, view.historyRows * height), bottom), 0);
  }

  scrolled() {
    if (!this.grid || !this.element.clientHeight) return;
    this.follows = this.element.scrollTop >= this.restingPlace() - 2;
    this.draw();
  }

  forget() {
    this.sheet.replaceChildren();
    this.drawn.clear();
  }

  draw() {
    const { view, grid, element } = this;
    const first = Math.max(Math.floor(element.scrollTop / grid.height) - ROWS_BEYOND, 0) - view.historyRows;
    const end = Math.min(first + Math.ceil(element.clientHeight / grid.height) + 2 * ROWS_BEYOND, view.rows);
    const old = this.drawn;
    const rows = [];
    this.drawn = new Map();
    element.removeAttribute('aria-activedescendant');
    for (let y = first; y < end; y += 1) {
      const row = view.rowAt(y);
      const x = view.cursor?.[1] === y ? view.cursor[0] : null;
      const key = `${view.historyRows + y} ${row.key} ${x}`;
      const drawn = old.get(key) ?? this.drawRow(row, x, view.historyRows + y);
      drawn.className = present(['row', y < 0 && 'history', y === 0 && view.historyRows > 0 && 'first', row.leftOut && 'left-out', this.roleOf(y, row)]).join(' ');
      drawn.dataset.y = y;
      if (this.gaps.has(y)) drawn.dataset.gap = this.gaps.get(y);
      else delete drawn.dataset.gap;
      drawn.ariaSelected = y === this.selected;
      drawn.id = y === this.selected ? `selected-${this.side}` : '';
      if (y === this.selected) element.setAttribute('aria-activedescendant', drawn.id);
      this.drawn.set(key, drawn);
      rows.push(drawn);
    }
    // Rows that stay are not touched, so text that the reader has marked in them stays marked.
    for (const [key, drawn] of old) if (!this.drawn.has(key)) drawn.remove();
    rows.forEach((drawn, at) => drawn.isConnected || (at ? rows[at - 1].after(drawn) : this.sheet.prepend(drawn)));
  }

  drawRow(row, cursor, place) {
    const { view: { columns }, grid } = this;
    const cells = drawCells(row.leftOut ? { text: 'left out of this report', runs: [] } : row, columns, grid);
    if (cursor != null) cells.append(drawCursor(cursor, columns, grid));
    return make('div', { role: 'option', style: `top:${place * grid.height}px` }, cells);
  }

  select(y) {
    this.selected = y;
    if (y == null) this.layOut();
    else this.reveal(y);
  }

  click(event) {
    const row = event.target.closest('.row');
    if (!row || !getSelection().isCollapsed) return;
    this.select(+row.dataset.y);
    this.onSelect(this);
  }

  press(event) {
    const { view, grid, element } = this;
    const page = Math.max(Math.floor(element.clientHeight / grid.height) - 1, 1);
    const lowest = Math.min(Math.floor((element.scrollTop + element.clientHeight) / grid.height) - view.historyRows, view.screen.findLastIndex((entry) => entry) + 1);
    const from = this.selected ?? lowest;
    const to = { ArrowUp: from - 1, ArrowDown: from + (this.selected == null ? -1 : 1), PageUp: from - page, PageDown: from + page, Home: -Infinity, End: Infinity }[event.key];
    if (to === undefined || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    this.select(clamp(to, -view.historyRows, view.rows - 1) || 0);
    this.onSelect(this);
  }
}
