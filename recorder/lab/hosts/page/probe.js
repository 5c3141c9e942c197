// ptyscope's probe: logs what an xterm.js terminal is given and what it shows, as `events` lines.
//
//   import { attach } from './probe.js';
//   const probe = attach(terminal, { debug: DEBUG });  // before the first write
//   await probe?.mark('after-resize');
//   save(probe?.text());                               // then: ptyscope import FILE
//
// The log holds all of a session's text. Unless `debug` is exactly true, nothing is wrapped,
// listened to or exposed, and the result is null.
//
// Other options: `log(event)` takes each event in place of the probe's own list; `card` and `shell`
// are elements to measure; `name` names the run; `keys: true` logs what is typed too.

// What the terminal sends by itself. Without `keys`, only replies that say nothing of the user are
// kept: numbers, colours, the terminal's name and its settings. OSC 52 would hold the clipboard.
const NUMBERS = String.raw`\[[?>]?[\d;]*([cnRt]|\$y)|\[\?\d*u|\[[IO]`;
const HARMLESS_STRINGS = [
  String.raw`\](4;\d+|1\d);rgba?:[\da-fA-F/]+`,
  String.raw`\]7501;\?`,
  String.raw`P>\|[\w .()+-]{0,60}`,
  String.raw`P!\|[\da-fA-F]{8}`,
  String.raw`P[01]\$r[\d;:]*[ "]?[a-z]?`,
  String.raw`P[01]\+r[\da-fA-F=;]*`,
  String.raw`_G[a-zA-Z\d=,]*;OK`,
].join('|');
const replies = (strings) => new RegExp(String.raw`^(\x1b(${NUMBERS}|(${strings})(\x07|\x1b\\)))+$`);
const REPLY = replies(String.raw`[\]P_][^\x07\x1b]*`);
const HARMLESS_REPLY = replies(HARMLESS_STRINGS);

export function attach(terminal, { debug, log, card, shell, name, keys = false } = {}) {
  if (debug !== true) return null;

  const began = performance.now();
  const lines = [];
  let seq = -1; // of the last event
  let changed = 0; // of the last event that can change the rows
  let queued = 0; // writes that xterm.js has yet to parse
  let [fits, resizes, shown] = [0, 0, ''];

  function emit(kind, fields) {
    const event = { seq: ++seq, micros: Math.round((performance.now() - began) * 1000), kind, ...fields };
    log ? log(event) : lines.push(JSON.stringify(event));
    return event;
  }

  const base64 = (bytes) => btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''));
  const rectangle = (element) => {
    const { x, y, width, height } = element?.getBoundingClientRect() ?? {};
    return element ? { x, y, width, height } : null;
  };
  const visible = () => document.visibilityState === 'visible' && !!terminal.element?.offsetParent;
  const nextFrame = () =>
    new Promise((done) => {
      if (!visible()) return done(); // a hidden page gets no frames
      requestAnimationFrame(() => setTimeout(done));
      setTimeout(done, 1000);
    });

  function look() {
    const buffer = terminal.buffer.active;
    const read = (y) => buffer.getLine(buffer.viewportY + y)?.translateToString(true, 0, terminal.cols);
    const drawn = terminal.element?.querySelector('.xterm-rows'); // only the DOM renderer has it
    const cell = terminal._core?._renderService?.dimensions?.css?.cell;
    return {
      parsed_seq: changed,
      columns: terminal.cols,
      rows: terminal.rows,
      parser_rows: Array.from({ length: terminal.rows }, (_, y) => (read(y) ?? '').replace(/ +$/, '')),
      dom_rows: drawn ? Array.from(drawn.children, (row) => row.textContent.trimEnd()) : null,
      buffer: buffer.type,
      history_rows: buffer.type === 'normal' ? buffer.baseY : 0,
      scrolled_back: buffer.baseY - buffer.viewportY,
      cursor_x: buffer.cursorX,
      cursor_y: buffer.cursorY,
      visible: visible(),
      screen: rectangle(terminal.element?.querySelector('.xterm-screen')),
      cell: cell ? { width: cell.width, height: cell.height } : null,
      card: rectangle(card ?? terminal.element?.parentElement),
      shell: rectangle(shell ?? document.body),
      viewport: { width: innerWidth, height: innerHeight },
      pixel_ratio: devicePixelRatio,
      fits,
      resizes,
    };
  }

  // Rows are read only with no write queued, or `parsed_seq` would not say what they reflect.
  function observe(always) {
    if (queued) return;
    const seen = look();
    const rows = JSON.stringify([seen.columns, seen.parser_rows, seen.dom_rows]);
    if (always || rows !== shown) emit('observation', seen);
    shown = rows;
  }

  let pending = false;
  async function observeSoon() {
    if (pending) return;
    pending = true;
    await nextFrame();
    pending = false;
    observe(false);
  }

  const original = {};
  function wrap(method, replacement) {
    original[method] = terminal[method].bind(terminal);
    terminal[method] = replacement;
  }
  wrap('write', (data, callback) => {
    if (data.length) changed = emit('output', typeof data === 'string' ? { text: data } : { base64: base64(data) }).seq;
    queued++;
    original.write(data, () => {
      queued--;
      observeSoon();
      callback?.();
    });
  });
  wrap('writeln', (data, callback) => {
    terminal.write(data);
    terminal.write('\r\n', callback);
  });
  // These two take effect at once, ahead of queued writes. They are logged where they were called.
  wrap('resize', (columns, rows) => {
    original.resize(columns, rows);
    changed = emit('resize', { columns: terminal.cols, rows: terminal.rows }).seq;
    observeSoon();
  });
  wrap('reset', () => {
    original.reset();
    changed = emit('reset', {}).seq;
    observeSoon();
  });
  terminal.onResize(() => resizes++);
  terminal.onRender(observeSoon);
  terminal.onData((text) => {
    const source = REPLY.test(text) ? 'terminal' : 'user';
    emit('input', keys || HARMLESS_REPLY.test(text) ? { text, source } : { source, withheld: true });
  });

  let unicode = '6';
  try {
    unicode = terminal.unicode.activeVersion.replace(/^15.*/, '18');
  } catch {} // without allowProposedApi there is only the default
  emit('run-started', {
    run_name: name ?? 'probe',
    source: 'probe',
    started_at: new Date().toISOString(),
    columns: terminal.cols,
    rows: terminal.rows,
    options: {
      scrollback: terminal.options.scrollback,
      unicode,
      reflow_cursor_line: !!terminal.options.reflowCursorLine,
      scroll_on_erase: !!terminal.options.scrollOnEraseInDisplay,
    },
  });

  const probe = {
    /** Log an observation, once all that was written has been parsed and drawn. */
    async observe() {
      for (let tries = 0, before = -1; tries < 30; tries++) {
        if (before === changed && !queued && !terminal.modes.synchronizedOutputMode) break;
        before = changed;
        if (queued) await new Promise((done) => original.write('', done));
        await nextFrame();
        await nextFrame();
      }
      observe(true);
    },
    /** Name this moment. It becomes a state, which the audit judges. */
    async mark(markName) {
      await probe.observe();
      emit('mark', { name: markName });
    },
    /** Call this from the app's fit, to have fits counted. */
    countFit: () => void fits++,
    /** For a host that numbers events itself: the seq of the next one. */
    numberFrom: (next) => void (seq = next - 1),
    /** The log so far, as a file's text. */
    text() {
      const end = { micros: Math.round((performance.now() - began) * 1000), kind: 'run-ended' };
      return [...lines, JSON.stringify(end), ''].join('\n');
    },
  };
  globalThis.ptyscopeProbe = probe;
  return probe;
}
