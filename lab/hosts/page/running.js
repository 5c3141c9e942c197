// What it takes to follow a terminal that was running before the lab's scripts came into its page.

/** Of a terminal that was there before us, only the core can be had. This gives it the public face. */
function faceOf(core) {
  const face = { _core: core };
  const buffer = () => ({
    type: core.buffer === core.buffers.alt ? 'alternate' : 'normal',
    baseY: core.buffer.ybase,
    viewportY: core.buffer.ydisp,
    cursorX: core.buffer.x,
    cursorY: core.buffer.y,
    getLine: (y) => core.buffer.lines.get(y),
  });
  const getters = {
    buffer: () => ({ active: buffer() }),
    modes: () => ({ synchronizedOutputMode: core.coreService.decPrivateModes.synchronizedOutput }),
  };
  for (const name of ['cols', 'rows', 'element', 'options']) getters[name] = () => core[name];
  for (const [name, get] of Object.entries(getters)) Object.defineProperty(face, name, { get });
  for (const name of ['onResize', 'onRender', 'onData', 'scrollToLine', 'refresh', 'focus']) {
    face[name] = (...values) => core[name](...values);
  }
  // The core also resets and resizes itself when a program says so. That is not the host's doing.
  let parsing = false;
  const { parse } = core._inputHandler;
  core._inputHandler.parse = (...values) => {
    parsing = true;
    try {
      return parse.apply(core._inputHandler, values);
    } finally {
      parsing = false;
    }
  };
  for (const name of ['write', 'resize', 'reset', 'clear']) {
    const own = (face[name] = core[name].bind(core));
    core[name] = (...values) => (parsing ? own : face[name])(...values);
  }
  return face;
}

/** With no debugger. Up to 6.0 the core looks for a wheel handler of the app's, and so shows itself. */
function coreBehind(element) {
  let core;
  Object.defineProperty(Object.prototype, '_customWheelEventHandler', {
    configurable: true,
    get() {
      core = this;
      return () => false;
    },
  });
  element.dispatchEvent(new WheelEvent('wheel', { deltaY: 0, cancelable: true }));
  delete Object.prototype._customWheelEventHandler;
  const inGlobals = Object.values(Object.getOwnPropertyDescriptors(globalThis)).map(({ value }) => {
    try {
      return value?._core;
    } catch {} // the window of a frame from another origin
  });
  return [core, ...inGlobals].find((each) => each?.buffers && each.element === element);
}

/** Output that brings an empty terminal of the same size to the same rows, wraps and cursor. */
function outputFor({ buffers, buffer: active, cols, rows, coreService }) {
  const text = ({ lines }, y, isWrapped) => {
    const line = lines.get(y);
    const leavesRoom = isWrapped && !line.hasContent(cols - 1) && line.getWidth(cols - 1) && lines.get(y + 1).getWidth(0) === 2;
    return line.translateToString(!isWrapped, 0, cols - (leavesRoom ? 1 : 0));
  };
  const place = ({ x, y }) => `\x1b[${y + 1};${x + 1}H`;
  const { normal, alt } = buffers;
  let output = '';
  for (let y = 0, last = normal.ybase + rows - 1; y <= last; y++) {
    const goesOn = y < last && normal.lines.get(y + 1).isWrapped;
    output += text(normal, y, goesOn) + (goesOn || y === last ? '' : '\r\n');
  }
  if (active === alt) {
    output += `${place(normal)}\x1b[?1049h`;
    for (let y = 0; y < rows; y++) output += place({ x: 0, y }) + text(alt, y, false);
  }
  output += `\x1b[${active.scrollTop + 1};${active.scrollBottom + 1}r${place(active)}`;
  return output + (coreService.decPrivateModes.wraparound ? '' : '\x1b[?7l');
}
