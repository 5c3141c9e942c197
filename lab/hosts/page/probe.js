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
// are elements to measure; `name` names the run; `version` is that of your xterm.js; `keys: true` logs
// what is typed too. The lab also passes `before`, output that stands for what a running terminal
// holds, and `around(points)`, which says where a frame stands in its page.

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

const rectangle = (element) => {
  const { x, y, width, height } = element?.getBoundingClientRect() ?? {};
  return element ? { x, y, width, height } : null;
};
const overlap = (a, b) => a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
const isShown = (element) => element.checkVisibility?.({ visibilityProperty: true }) ?? !!element.offsetParent;

/** The room for the screen: its element's parent, less the borders and the padding of both. */
function containerOf(element) {
  const parent = element?.parentElement;
  if (!parent) return null;
  const [outer, inner] = [parent, element].map((each) => getComputedStyle(each));
  const [left, top, right, bottom] = ['left', 'top', 'right', 'bottom'].map((side) =>
    [outer.getPropertyValue(`border-${side}-width`), outer.getPropertyValue(`padding-${side}`), inner.getPropertyValue(`padding-${side}`)]
      .reduce((sum, length) => sum + (parseFloat(length) || 0), 0));
  const { x, y, width, height } = parent.getBoundingClientRect();
  // The fit add-on counts the parent's padding as room if its box-sizing is border-box.
  const screen = rectangle(element.querySelector('.xterm-screen')) ?? { width: 0, height: 0 };
  const room = (whole, before, after, taken) => Math.max(whole - before - after, Math.min(taken, whole - before), 0);
  return { x: x + left, y: y + top, width: room(width, left, right, screen.width), height: room(height, top, bottom, screen.height) };
}

/** Toasts, menus and the like. One that takes half of the screen or more is no exemption. */
function coversOf(screen) {
  const area = rectangle(screen);
  const covers = [];
  for (const element of screen ? document.body.querySelectorAll('*') : []) {
    if (element.closest('.xterm-rows, .xterm-helpers, .xterm-selection') || element.contains(screen)) continue;
    const { x, y, width, height } = element.getBoundingClientRect();
    const cover = { x: x - 8, y: y - 8, width: width + 16, height: height + 16 }; // with its shadow
    if (!width || !height || 2 * width * height >= area.width * area.height) continue;
    if (!overlap({ x, y, width, height }, area) || !isShown(element)) continue;
    if (!covers.some(([other]) => other.contains(element))) covers.push([element, cover]);
  }
  return covers.slice(0, 100).map(([, cover]) => cover);
}

/** Whether an element, or what its style puts before or after it, lets little show through. */
function isOpaque(element, isAnAncestor) {
  let opacity = 1;
  for (let each = element; each; each = each.parentElement) opacity *= getComputedStyle(each).opacity;
  const parts = ['::before', '::after'].filter((part) => !['none', 'normal'].includes(getComputedStyle(element, part).content));
  return [...parts, ...(isAnAncestor ? [] : [null])].some((part) => {
    const { backgroundColor, backgroundImage } = getComputedStyle(element, part);
    const alpha = /(?:\/|rgba\((?:[^,]+,){3}) *([\d.]+)/.exec(backgroundColor)?.[1] ?? 1;
    const isAPicture = backgroundImage !== 'none' || (!part && element.matches('img, video'));
    return opacity * (isAPicture ? 1 : alpha) >= 0.9;
  });
}

/** For each point, the name of an element that hides `target` there, or null. What comes and goes does not count. */
function hidersOf(target, points) {
  const sheet = new CSSStyleSheet(); // a cover that takes no clicks hides all the same
  sheet.replaceSync('*, ::before, ::after { pointer-events: auto !important }');
  document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
  const roles = ['alert', 'dialog', 'alertdialog', 'menu', 'tooltip'].map((role) => `[role=${role}]`);
  const passing = [...roles, '[class*=toast i]', 'dialog', '[popover]'].join();
  const hiders = points.map(([x, y]) => {
    const stack = document.elementsFromPoint(x, y);
    const above = stack.slice(0, Math.max(stack.findIndex((each) => target.contains(each)), 0));
    const hider = above.find((each) => isOpaque(each, each.contains(target)) && (each.closest(passing) ?? target).contains(target));
    return hider ? [hider.localName + (hider.id && `#${hider.id}`), ...hider.classList].join('.').slice(0, 100) : null;
  });
  document.adoptedStyleSheets = document.adoptedStyleSheets.filter((each) => each !== sheet);
  return hiders;
}

/** The middles of a few cells with text in each row, as [x, y, row]. */
function pointsOf(terminal) {
  const screen = rectangle(terminal.element?.querySelector('.xterm-screen'));
  const buffer = terminal.buffer.active;
  return Array.from({ length: screen ? terminal.rows : 0 }, (_, row) => {
    const line = buffer.getLine(buffer.viewportY + row);
    const used = [...Array(terminal.cols).keys()].filter((x) => line?.translateToString(true, x, x + 1).trim());
    const some = used.filter((_, index) => index % Math.ceil(used.length / 5) === 0);
    return some.map((x) => [screen.x + ((x + 0.5) * screen.width) / terminal.cols, screen.y + ((row + 0.5) * screen.height) / terminal.rows, row]);
  }).flat();
}

function hiddenRows(points, hiders) {
  return [...new Set(points.map(([, , row]) => row))].flatMap((row) => {
    const own = hiders.filter((_, index) => points[index][2] === row);
    return 2 * own.filter(Boolean).length > own.length ? [{ row, by: own.find(Boolean) }] : [];
  });
}

function unicodeOf(terminal) {
  try {
    return terminal._core?.unicodeService?.activeVersion ?? terminal.unicode.activeVersion;
  } catch {
    return '6'; // without allowProposedApi there is only the default
  }
}

/** The options that change what a replay shows. */
function optionsOf(terminal) {
  const { scrollback, reflowCursorLine, scrollOnEraseInDisplay, convertEol, windowsMode, windowsPty, vtExtensions, windowOptions } = terminal.options;
  const { backend, buildNumber } = windowsPty ?? {};
  const unicode = unicodeOf(terminal);
  return {
    scrollback: Math.min(scrollback, 10_000_000),
    unicode: ['6', '11'].includes(unicode) ? unicode : '18',
    reflow_cursor_line: !!reflowCursorLine,
    scroll_on_erase: !!scrollOnEraseInDisplay,
    convert_eol: !!convertEol,
    windows_pty: !!windowsMode || backend !== undefined || buildNumber !== undefined,
    reflow: buildNumber ? backend === 'conpty' && buildNumber >= 21376 : !windowsMode,
    kitty_keyboard: !!vtExtensions?.kittyKeyboard,
    window_reports: !!windowOptions?.getWinSizeChars,
  };
}

/** From 6.1 on, xterm.js knows its version. This asks it without sending the program a reply. */
function versionOf(terminal) {
  let reply = '';
  try {
    const handler = Object.create(terminal._core._inputHandler);
    Object.defineProperty(handler, '_coreService', { value: { triggerDataEvent: (text) => (reply = text) } });
    handler.sendXtVersion({ params: [0], length: 1 });
  } catch {}
  return /\((.+)\)/.exec(reply)?.[1] ?? null;
}

function infoOf(terminal, version) {
  const canvases = [...(terminal.element?.querySelectorAll('.xterm-screen canvas') ?? [])];
  const drawnBy = canvases.some((canvas) => canvas.matches('.xterm-text-layer')) ? 'canvas' : 'webgl';
  // A link handler, a logger or a document is no data.
  const isData = (value) => Object(value) !== value || ([Object, Array].includes(value.constructor) && Object.values(value).every(isData));
  const plain = ([name, value]) => isData(value) && !['cols', 'rows'].includes(name);
  const unicode = unicodeOf(terminal);
  const widths = /grapheme/.test(unicode) ? 'by grapheme cluster' : `of Unicode "${unicode}"`;
  return {
    xterm_version: version,
    renderer: terminal.element?.querySelector('.xterm-rows') ? 'dom' : canvases.length ? drawnBy : null,
    options: Object.fromEntries(Object.entries(terminal.options).filter(plain)),
    unmodelled: ['6', '11', '18'].includes(unicode) ? null : `the terminal takes its widths ${widths}, which the projection cannot`,
  };
}

export function attach(terminal, { debug, log, card, shell, name, version, keys = false, before, around } = {}) {
  if (debug !== true) return null;

  version ??= versionOf(terminal);
  const began = performance.now();
  const lines = [];
  let seq = -1; // of the last event
  let changed = 0; // of the last event that can change the rows
  let queued = 0; // writes that xterm.js has yet to parse
  let [fits, resizes, scrolls, shown, described] = [0, 0, 0, '', ''];
  let options = optionsOf(terminal);
  let [attached, covered, scrolledBack] = [true, false, false];
  let page = { x: 0, y: 0, shown: true, covers: [], hiders: [] }; // what `around` said last
  const inThePage = (area) => area && { ...area, x: area.x + page.x, y: area.y + page.y };

  function emit(kind, fields) {
    const event = { seq: ++seq, micros: Math.round((performance.now() - began) * 1000), kind, ...fields };
    if (attached) log ? log(event) : lines.push(JSON.stringify(event));
    return event;
  }

  const base64 = (bytes) => btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''));
  function visible() {
    const { element } = terminal;
    if (covered || !page.shown || document.visibilityState !== 'visible' || !element || !isShown(element)) return false;
    const room = rectangle(element.parentElement);
    return room.width > 0 && overlap(room, { x: 0, y: 0, width: innerWidth, height: innerHeight });
  }
  const nextFrame = () =>
    new Promise((done) => {
      if (document.visibilityState !== 'visible') return done(); // a hidden page gets no frames
      requestAnimationFrame(() => setTimeout(done));
      setTimeout(done, 1000);
    });

  function cellSize() {
    try {
      const { width, height } = terminal._core._renderService.dimensions.css.cell;
      return { width, height };
    } catch {
      return null; // it is not open, or has been disposed of
    }
  }

  function look() {
    const buffer = terminal.buffer.active;
    const read = (y) => buffer.getLine(buffer.viewportY + y)?.translateToString(true, 0, terminal.cols);
    const drawn = terminal.element?.querySelector('.xterm-rows'); // only the DOM renderer has it
    return {
      parsed_seq: changed,
      columns: terminal.cols,
      rows: terminal.rows,
      parser_rows: Array.from({ length: terminal.rows }, (_, y) => (read(y) ?? '').replace(/ +$/, '')),
      dom_rows: drawn ? Array.from(drawn.children, (row) => row.textContent.trimEnd()) : null,
      buffer: buffer.type,
      history_rows: buffer.type === 'normal' ? buffer.baseY : 0,
      scrolled_back: Math.max(buffer.baseY - buffer.viewportY, 0),
      cursor_x: buffer.cursorX,
      cursor_y: buffer.cursorY,
      visible: visible(),
      screen: inThePage(rectangle(terminal.element?.querySelector('.xterm-screen'))),
      cell: cellSize(),
      card: inThePage(rectangle(card ?? terminal.element?.parentElement)),
      shell: inThePage(rectangle(shell ?? document.body)),
      container: inThePage(containerOf(terminal.element)),
      viewport: page.viewport ?? { width: innerWidth, height: innerHeight },
      pixel_ratio: devicePixelRatio,
      fits,
      resizes,
      scrolls,
    };
  }

  // xterm.js has no public event for these, so they are compared before all that they could affect.
  function noteOptions() {
    const [before, now] = [options, (options = optionsOf(terminal))];
    const changes = Object.entries(now).filter(([option, value]) => before[option] !== value);
    if (changes.length) changed = emit('options-changed', Object.fromEntries(changes)).seq;
  }

  // Rows are read only with no write queued, or `parsed_seq` would not say what they reflect.
  function observe(always) {
    if (queued || !attached) return;
    noteOptions();
    const info = infoOf(terminal, version);
    if (described !== (described = JSON.stringify(info))) emit('renderer-info', info);
    const seen = look();
    scrolledBack = seen.scrolled_back > 0;
    const rows = JSON.stringify([seen.columns, seen.parser_rows, seen.dom_rows, seen.visible]);
    const screen = terminal.element?.querySelector('.xterm-screen');
    if (always && screen) {
      const points = seen.visible ? pointsOf(terminal) : [];
      const outer = page.hiders.length === points.length ? page.hiders : [];
      seen.covers = [...coversOf(screen).map(inThePage), ...page.covers];
      seen.hidden_rows = hiddenRows(points, hidersOf(screen, points).map((hider, index) => hider ?? outer[index]));
    }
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
    if (!terminal[method]) return;
    original[method] = terminal[method].bind(terminal);
    terminal[method] = (...values) => (attached ? replacement : original[method])(...values);
  }
  wrap('write', (data, callback) => {
    if (!data.length) return original.write(data, callback);
    if (!queued) noteOptions();
    changed = emit('output', typeof data === 'string' ? { text: data } : { base64: base64(data) }).seq;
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
  // These take effect at once, ahead of queued writes. They are logged where they were called.
  function wrapImmediate(method, kind, fields) {
    wrap(method, (...values) => {
      noteOptions();
      original[method](...values);
      changed = emit(kind, { ...fields(), overtakes: queued }).seq;
      observeSoon();
    });
  }
  wrapImmediate('resize', 'resize', () => ({ columns: terminal.cols, rows: terminal.rows }));
  wrapImmediate('reset', 'reset', () => ({}));
  wrapImmediate('clear', 'reset', () => ({ keeps_cursor_row: true }));
  terminal.onResize(() => resizes++);
  terminal.onRender(observeSoon);
  terminal.onData((text) => {
    const source = REPLY.test(text) ? 'terminal' : 'user';
    if (source === 'user' && scrolledBack) scrolls++; // typing goes back to the bottom
    emit('input', keys || HARMLESS_REPLY.test(text) ? { text, source } : { source, withheld: true });
  });
  const byTheUser = (event) => {
    const mayScroll = { pointermove: event.buttons, keydown: /^(Page|Arrow|Home|End)/.test(event.key) }[event.type] ?? true;
    if (mayScroll && terminal.element?.contains(event.target)) scrolls++;
  };
  for (const type of ['wheel', 'keydown', 'pointerdown', 'pointermove', 'touchmove']) {
    addEventListener(type, byTheUser, { capture: true, passive: true });
  }
  document.addEventListener('visibilitychange', observeSoon);
  const onceOpen = terminal.onRender(() => {
    onceOpen.dispose();
    new IntersectionObserver(observeSoon).observe(terminal.element);
  });

  emit('run-started', {
    run_name: name,
    source: 'probe',
    started_at: new Date().toISOString(),
    columns: terminal.cols,
    rows: terminal.rows,
    options: { ...options, xterm: /^(6\.[1-9]|[7-9]\.)/.test(version) ? '6.1' : '6.0' },
  });
  if (before) changed = emit('output', { text: before }).seq;

  const probe = {
    /** Log an observation, once all that was written has been parsed and drawn. */
    async observe() {
      for (let tries = 0, last = -1; tries < 30; tries++) {
        if (last === changed && !queued && !terminal.modes.synchronizedOutputMode) break;
        last = changed;
        if (queued) await new Promise((done) => (original.write('', done), setTimeout(done, 2000)));
        await nextFrame();
        await nextFrame();
      }
      page = (await around?.(pointsOf(terminal))) ?? page;
      observe(true);
    },
    /** Name this moment. It becomes a state, which the audit judges. */
    async mark(markName) {
      await probe.observe();
      emit('mark', { name: markName });
    },
    /** Call this from the app's fit, to have fits counted. */
    countFit: () => void fits++,
    /** Call this when the app moves the viewport because the user asked, as a search does. */
    countScroll: () => void scrolls++,
    /** Say that the terminal is out of sight in a way that CSS does not show, or that it is back. */
    setCovered: (isCovered) => void (covered = isCovered),
    /** What an observation would hold now. */
    look,
    /** For a host that numbers events itself: the seq of the next one. */
    numberFrom: (next) => void (seq = next - 1),
    /** Log no more. */
    detach: () => void (attached = false),
    /** The log so far, as a file's text. */
    text() {
      const end = { micros: Math.round((performance.now() - began) * 1000), kind: 'run-ended' };
      return [...lines, JSON.stringify(end), ''].join('\n');
    },
  };
  globalThis.ptyscopeProbe = probe;
  return probe;
}
