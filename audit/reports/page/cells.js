// Draws a row so that each cell stays on the grid, whatever the fonts do.
//
// Only ASCII is set as running text, and only in a font that has been measured to keep step. Any other
// character gets a box of its own. Lines and blocks are drawn by us, so that they meet.
const TERMINAL_FONT = "'DejaVu Sans Mono', Menlo, Consolas, 'Liberation Mono', monospace";
const LARGEST_FONT = 13;
const SMALLEST_FONT = 8;

// U+2500 to U+257F: the arms up, right, down and left. 1 is light, 2 heavy and 3 double.
const ARMS = `
  0101 0202 1010 2020 0000 0000 0000 0000 0000 0000 0000 0000 0110 0210 0120 0220
  0011 0012 0021 0022 1100 1200 2100 2200 1001 1002 2001 2002 1110 1210 2110 1120
  2120 2210 1220 2220 1011 1012 2011 1021 2021 2012 1022 2022 0111 0112 0211 0212
  0121 0122 0221 0222 1101 1102 1201 1202 2101 2102 2201 2202 1111 1112 1211 1212
  2111 1121 2121 2112 2211 1122 1221 2212 1222 2122 2221 2222 0000 0000 0000 0000
  0303 3030 0310 0130 0330 0013 0031 0033 1300 3100 3300 1003 3001 3003 1310 3130
  3330 1013 3031 3033 0313 0131 0333 1303 3101 3303 1313 3131 3333 0110 0011 1001
  1100 0000 0000 0000 0001 1000 0100 0010 0002 2000 0200 0020 0201 1020 0102 2010`.trim().split(/\s+/);

// Left, top, right and bottom, in eighths of a cell.
const QUARTERS = [[0, 0, 4, 4], [4, 0, 8, 4], [0, 4, 4, 8], [4, 4, 8, 8]];
const BLOCKS = { '▀': [[0, 0, 8, 4]], '▐': [[4, 0, 8, 8]], '▔': [[0, 0, 8, 1]], '▕': [[7, 0, 8, 8]] };
[...'▁▂▃▄▅▆▇█'].forEach((block, index) => (BLOCKS[block] = [[0, 7 - index, 8, 8]]));
[...'▏▎▍▌▋▊▉'].forEach((block, index) => (BLOCKS[block] = [[0, 0, index + 1, 8]]));
for (const [block, quarters] of Object.entries({ '▖': '2', '▗': '3', '▘': '0', '▙': '023', '▚': '03', '▛': '012', '▜': '013', '▝': '1', '▞': '12', '▟': '123' })) {
  BLOCKS[block] = [...quarters].map((quarter) => QUARTERS[quarter]);
}
const SHADES = { '░': 25, '▒': 50, '▓': 75 };
const STRETCHES = /^[─━═▀▁-█░▒▓▔]$/; // a run of these is one shape

const grids = new Map();
function gridOf(size) {
  if (!grids.has(size)) {
    const samples = ['i', 'W', ' '].flatMap((letter) => ['', 'font-weight:bold', 'font-style:italic'].map((style) =>
      make('span', { style: `position:absolute;${style}` }, letter.repeat(100))));
    const ruler = make('div', { className: 'cells ruler', style: `font-size:${size}px;font-family:${TERMINAL_FONT}` }, samples);
    document.body.append(ruler);
    const widths = samples.map((sample) => sample.getBoundingClientRect().width / 100);
    const { fontSize, fontFamily } = getComputedStyle(ruler);
    ruler.remove();
    const keepsStep = Math.max(...widths) - Math.min(...widths) < 0.005;
    const canvas = document.createElement('canvas').getContext('2d');
    canvas.font = `${fontSize} ${fontFamily}`;
    const height = Math.round(parseFloat(fontSize) * 1.25);
    grids.set(size, { size, keepsStep, width: keepsStep ? widths[0] : parseFloat(fontSize) * 0.6, height, canvas });
  }
  return grids.get(size);
}

// The largest that fits. If even the smallest does not, the screen scrolls sideways.
function gridFor(columns, pixels) {
  let size = LARGEST_FONT;
  while (size > SMALLEST_FONT && gridOf(size).width * columns > pixels) size -= 0.5;
  return gridOf(size);
}
const fontOf = (grid) => `font-size:${grid.size}px;font-family:${TERMINAL_FONT};line-height:${grid.height}px;`;

function shapeOf(cell, width, height) {
  const eighths = (value, whole) => Math.round((value * whole) / 8);
  if (BLOCKS[cell]) return BLOCKS[cell].map(([left, top, right, bottom]) => [eighths(left, width), eighths(top, height), eighths(right, width), eighths(bottom, height)]);
  const arms = cell.length === 1 && ARMS[cell.charCodeAt(0) - 0x2500];
  if (!arms || arms === '0000') return null;
  const [x, y] = [Math.floor(width / 2), Math.floor(height / 2)];
  const past = (opposite) => +(arms[opposite] === '0'); // two arms must not overlap, or dim ink shows it
  return [...arms].flatMap((weight, arm) =>
    [[], [[0, 1]], [[-1, 1]], [[-1, 0], [1, 2]]][weight].map(([from, to]) => [
      [x + from, 0, x + to, y + past(2)], [x, y + from, width, y + to], [x + from, y, x + to, height], [0, y + from, x + past(1), y + to],
    ][arm]));
}

function drawShape(cell, width, grid) {
  const ink = SHADES[cell] ? `color-mix(in srgb, currentColor ${SHADES[cell]}%, transparent)` : 'currentColor';
  const boxes = SHADES[cell] ? [[0, 0, width, grid.height]] : shapeOf(cell, width, grid.height);
  return boxes && [
    `background-image:${boxes.map(() => `linear-gradient(${ink},${ink})`)}`,
    `background-position:${boxes.map(([left, top]) => `${left}px ${top}px`)}`,
    `background-size:${boxes.map(([left, top, right, bottom]) => `${right - left}px ${bottom - top}px`)}`,
  ].join(';');
}

function drawCells({ text, runs, start = 0, end }, columns, grid) {
  const cells = cellsOf(text).slice(start, end ?? columns);
  const styles = [];
  for (let at = 0, x = -start; at < runs.length; at += 2) {
    const from = Math.max(x, 0);
    x += runs[at + 1];
    for (let column = from; column < Math.min(x, (end ?? columns) - start); column += 1) styles[column] = runs[at];
  }
  const length = Math.min(Math.max(cells.length, styles.length), columns);
  const isPlain = (cell) => cell === ' ' || (grid.keepsStep && cell.length === 1 && cell < '\x7f');
  const row = make('div', { className: 'cells', style: `width:${Math.round(columns * grid.width)}px;height:${grid.height}px` });
  for (let x = 0, next; x < length; x = next) {
    const cell = cells[x] || ' ';
    const goesOn = (other = ' ') => (isPlain(cell) ? isPlain(other) : other === cell && STRETCHES.test(cell));
    next = x + 1;
    if (cells[next] === '') next += 1;
    else while (next < length && styles[next] === styles[x] && goesOn(cells[next])) next += 1;
    const left = Math.round(x * grid.width);
    const width = Math.round(next * grid.width) - left;
    const shown = Array.from({ length: next - x }, (_, at) => cells[x + at] ?? ' ').join('');
    const span = make('span', { style: `left:${left}px;width:${width}px;${data.styles[styles[x] ?? 0]}` }, shown);
    if (!isPlain(cell)) fitTheGlyph(span, cell, width, grid);
    row.append(span);
  }
  return row;
}

function fitTheGlyph(span, cell, width, grid) {
  const shape = drawShape(cell, width, grid);
  span.className = shape ? 'shape' : 'glyph';
  if (shape) span.style.cssText += shape;
  else if (grid.canvas.measureText(cell).width > width + 1) span.style.fontSize = `${(100 * (width + 1)) / grid.canvas.measureText(cell).width}%`;
}

const drawCursor = (x, columns, grid) =>
  make('i', { className: 'cursor', style: `left:${Math.round(Math.min(x, columns - 1) * grid.width)}px;width:${Math.round(grid.width)}px` });
