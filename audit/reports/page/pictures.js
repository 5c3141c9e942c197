// A finding's picture: one or two panels of rows, with a legend.
const ROLES = {
  old: ['old copy', 'printed before, and still there'],
  stale: ['stale', 'left behind, where it should have been erased'],
  new: ['new copy', 'the same text, printed again'],
  lost: ['lost', 'the lines that go missing'],
  neighbour: ['same', 'their neighbours, the same lines in both'],
  under: ['old text', 'what stood there before'],
  anchor: ['its line', 'the line that the cursor should keep to'],
  wrong: ['wrong', 'the rows that are wrong'],
  moved: ['moved', 'in another place than they should be'],
  repainted: ['repainted', 'erased, and printed again'],
  differs: ['differs', 'not the same in both'],
  gap: ['gap', 'where they should be'],
  cursor: ['cursor', 'where the cursor stands'],
};
const GUTTER = 78;
const FONT_WORTH_A_WHOLE_ROW = 10; // below this, the blank right of a panel is cut off

const drawLegend = (roles) => Object.keys(ROLES).filter((role) => roles.has(role)).map((role) =>
  make('span', { className: `role-${role}` }, make('i', { className: 'swatch' }), make('b', {}, `${ROLES[role][0]}: `), ROLES[role][1]));

function foldText({ y, fold, roles }) {
  const [role, count] = Object.entries(roles).sort((one, other) => other[1] - one[1])[0] ?? [];
  const rows = `${counted(fold, 'row')}${y < 0 ? ' of history' : ''}`;
  if (!role) return `⋯ ${rows}`;
  return count === fold ? `⋯ ${counted(fold, 'more row')}, ${ROLES[role][0]} too` : `⋯ ${rows}, ${number(count)} of them ${ROLES[role][0]}`;
}

const gapText = ({ gap }) => (gap ? `${counted(gap, 'line')} missing here` : 'lines are missing here');

function drawPanelRows(panel, columns, grid) {
  const drawn = [];
  let inHistory = false;
  let lastRole = null;
  for (const item of panel.rows) {
    if (inHistory && item.y >= 0) drawn.push(make('div', { className: 'edge' }, '↑ history, ↓ screen'));
    inHistory = item.y < 0;
    const hasTheCursor = item.row && panel.cursor?.[1] === item.y;
    const role = 'gap' in item ? 'gap' : (hasTheCursor ? 'cursor' : item.role);
    const tag = make('span', { className: 'tag' }, role && role !== lastRole && ROLES[role][0]);
    let body;
    if (item.row) {
      body = drawCells({ text: item.row[0], runs: item.row.slice(1) }, columns, grid);
      if (hasTheCursor) body.append(drawCursor(panel.cursor[0], columns, grid));
    } else {
      body = make('div', { className: 'note', style: `min-width:${Math.round(columns * grid.width)}px` }, item.fold ? foldText(item) : gapText(item));
    }
    const folded = item.fold && Object.keys(item.roles).length === 1 && `holds-${Object.keys(item.roles)[0]}`;
    drawn.push(make('div', { className: present(['line', item.fold && 'fold', folded, role && `role-${role}`]).join(' ') }, tag, body));
    if (role || !item.row || item.row[0]) lastRole = role;
  }
  return drawn;
}

function drawPicture(picture, problem, address) {
  const edgeOf = (panel) => (problem.rule === 'stale-geometry' ? panel.size[0] : (panel.cursor?.[0] ?? 0));
  const widest = Math.max(40, ...picture.map(edgeOf), ...picture.flatMap((panel) => panel.rows.map((item) => cellsOf(item.row?.[0] ?? '').length)));
  const figures = picture.map((panel) => {
    const rows = make('div', { className: 'panel', tabIndex: 0, role: 'group', 'aria-label': panel.title || 'Picture' });
    const caption = make('figcaption', {}, panel.title && make('b', {}, `${panel.title} `), `${panel.size.join('x')}, `, link(`${address}&seq=${panel.seq}`, `seq ${panel.seq} in the replay`));
    const figure = make('figure', {}, caption, rows);
    onWidth(figure, (width) => {
      const room = width - GUTTER - 8;
      const fitsWhole = panel.size[0] * gridOf(FONT_WORTH_A_WHOLE_ROW).width <= room;
      const columns = fitsWhole ? panel.size[0] : Math.min(panel.size[0], widest + 2);
      const grid = gridFor(Math.max(columns, widest), room);
      rows.style.cssText = fontOf(grid);
      fill(rows, make('div', {}, drawPanelRows(panel, columns, grid)));
    });
    return figure;
  });
  const items = picture.flatMap((panel) => [...panel.rows, { role: panel.cursor && 'cursor' }]);
  const roles = new Set(items.map((item) => ('gap' in item ? 'gap' : item.role)));
  const least = Math.min(widest * 5.2 + GUTTER, 900); // pixels, below which the panels stand one above the other
  return make('div', { className: 'picture' },
    make('p', { className: 'legend' }, drawLegend(roles)),
    make('div', { className: 'pair', style: `--least:${least}px` }, figures));
}
