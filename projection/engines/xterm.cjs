// Runs the real xterm.js for xterm.py. Each line on stdin is a command; only "view" is answered.
'use strict';
const { dirname } = require('node:path');
const { createInterface } = require('node:readline');
require('./widths.js');

// Before 5.4 the packages had other names. One may also be in any folder above.
const load = (name) => {
  for (const id of [`@xterm/${name}`, name === 'xterm' ? name : `xterm-${name}`]) {
    try {
      return require(require.resolve(id, { paths: [dirname(process.argv[2])] }));
    } catch (error) {
      if (error.code !== 'MODULE_NOT_FOUND') throw error;
    }
  }
};
globalThis.self ??= globalThis; // the browser build loads without a DOM as long as it is not opened
const { Terminal } = load('headless') ?? load('xterm');

let terminal, title, replies;

const color = (isDefault, isRgb, value) =>
  isDefault ? null : isRgb ? '#' + value.toString(16).padStart(6, '0') : value;

function style(cell) {
  const underlined = cell.isUnderline();
  const extended = cell.hasExtendedAttrs() ? cell.extended : null;
  // After SGR 59 every bit of the underline's colour is set, which means the default.
  const [mode, value] = [(extended?.underlineColor >> 24) & 3, extended?.underlineColor & 0xffffff];
  return [
    color(cell.isFgDefault(), cell.isFgRGB(), cell.getFgColor()),
    color(cell.isBgDefault(), cell.isBgRGB(), cell.getBgColor()),
    !!cell.isBold(), !!cell.isDim(), !!cell.isItalic(),
    underlined ? extended?.underlineStyle || 1 : 0,
    !!cell.isBlink(), !!cell.isInverse(), !!cell.isInvisible(), !!cell.isStrikethrough(),
    !!cell.isOverline?.(),
    color(!mode || value === 0xffffff, mode === 3, mode === 3 ? value : value & 255),
  ];
}

function spans(line) {
  const found = [];
  let [start, last] = [0, null];
  for (let x = 0; x <= terminal.cols; x++) {
    const next = x < terminal.cols ? JSON.stringify(style(line.getCell(x))) : null;
    if (x && next !== last) {
      const covered = start && line.getCell(start - 1).getWidth() === 2 ? 1 : 0;
      found.push([line.translateToString(false, start + covered, x), x - start, JSON.parse(last)]);
      start = x;
    }
    last = next;
  }
  return found;
}

function row(buffer, y, styles) {
  const { cols } = terminal;
  const line = buffer.getLine(y);
  const next = y + 1 < buffer.length ? buffer.getLine(y + 1) : null;
  let gap = 0;
  if (next?.isWrapped) {
    const blank = (cell) => cell.getWidth() === 1 && ['', ' '].includes(cell.getChars());
    while (gap < cols && blank(line.getCell(cols - 1 - gap))) gap++;
    if (gap && !line.getCell(cols - 1).getChars() && next.getCell(0).getWidth() === 2) gap--;
  }
  const text = line.translateToString(true, 0, cols).replace(/ +$/, '');
  return [text, line.isWrapped, gap, styles ? spans(line) : []];
}

const commands = {
  start(options, unicode, runs) {
    terminal?.dispose();
    terminal = new Terminal({ ...options, allowProposedApi: true, logLevel: 'off' });
    useWidths(terminal, unicode, runs, load('addon-unicode11')?.Unicode11Addon);
    [title, replies] = ['', ''];
    terminal.onTitleChange((text) => (title = text));
    terminal.onData((reply) => (replies += reply));
  },
  // A write is queued and a resize is immediate, so each write is parsed before the next command.
  write: (text) => new Promise((done) => terminal.write(text, done)),
  resize: (columns, rows) => terminal.resize(columns, rows),
  reset: () => terminal.reset(),
  clear: () => terminal.clear(),
  options(changes, unicode, runs) {
    terminal.options = changes;
    useWidths(terminal, unicode, runs, load('addon-unicode11')?.Unicode11Addon);
  },
  view(history, styles) {
    const buffer = terminal.buffer.active;
    const base = buffer.type === 'normal' ? buffer.baseY : 0;
    const read = (first, count) =>
      Array.from({ length: count }, (_, y) => row(buffer, first + y, styles));
    const view = {
      size: [terminal.cols, terminal.rows],
      buffer: buffer.type,
      cursor: [buffer.cursorX, buffer.cursorY],
      screen: read(buffer.baseY, terminal.rows),
      history: history ? read(0, base) : [],
      history_rows: base,
      title,
      replies,
    };
    replies = '';
    process.stdout.write(JSON.stringify(view) + '\n');
  },
};

process.on('uncaughtException', (error) => {
  process.stdout.write(JSON.stringify({ error: String(error) }) + '\n', () => process.exit(1));
});

(async () => {
  for await (const line of createInterface({ input: process.stdin })) {
    const [name, ...values] = JSON.parse(line);
    await commands[name](...values);
  }
})();
