// Finds the xterm.js terminals of a page that knows nothing of us, and attaches a probe to each.
// The lab puts probe.js and controls.js in front of this, and `ptyscopeReport` in the page.
if (window === top) {
  globalThis.ptyscopeLab?.leave();
  const page = Math.random().toString(36).slice(2, 8);
  const found = new Map();

  function adopt(terminal, late = false) {
    const id = `${page}-${found.size}`;
    const entry = { terminal, core: terminal._core };
    entry.start = () => {
      const log = (event) => globalThis.ptyscopeReport?.(JSON.stringify({ ...event, terminal: id }));
      const own = globalThis.ptyscopeProbe; // the app may have a probe of its own
      entry.controls = ptyscopeControls(terminal, attach(terminal, { debug: true, log }));
      globalThis.ptyscopeProbe = own;
    };
    found.set(id, entry);
    if (!late) entry.start();
  }

  // The constructor of the public Terminal assigns this property, also in a minified bundle. The terminal
  // is not whole by then, so the probe is attached when it is first used.
  const FIRST_USES = ['open', 'write', 'writeln', 'resize', 'loadAddon'];
  Object.defineProperty(Object.prototype, '_addonManager', {
    configurable: true,
    set(value) {
      Object.defineProperty(this, '_addonManager', { value, writable: true, configurable: true, enumerable: true });
      let adopted = !this._core;
      for (const method of adopted ? [] : FIRST_USES) {
        this[method] = (...values) => {
          if (!adopted) {
            adopted = true;
            for (const each of FIRST_USES) delete this[each];
            adopt(this);
          }
          return this[method](...values);
        };
      }
    },
  });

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

  const isKnown = (element) => [...found.values()].some(({ terminal }) => terminal.element?.contains(element));
  globalThis.ptyscopeLab = {
    /** The ids of those that are in view, the newest first. */
    terminals: (selector) =>
      [...found]
        .filter(([, { terminal: { element } }]) => element?.isConnected && isShown(element))
        .filter(([, { terminal }]) => !selector || terminal.element.closest(selector))
        .map(([id]) => id)
        .reverse(),
    isInThePage: (id) => !!found.get(id)?.terminal.element?.isConnected,
    unknown: () => [...document.querySelectorAll('.xterm-helper-textarea')].find((each) => !isKnown(each)),
    adoptCore(core) {
      if (core?.buffers && !isKnown(core.element)) adopt(faceOf(core), true);
    },
    focus: (id) => found.get(id).terminal.focus(),
    cursorRow(id) {
      const buffer = found.get(id).terminal.buffer.active;
      return buffer.getLine(buffer.baseY + buffer.cursorY).translateToString(true);
    },
    /** Make this the one that the lab acts on. What a late one showed is not in the log, so that goes. */
    async choose(id) {
      const entry = found.get(id);
      if (!entry.controls) {
        await new Promise((done) => entry.terminal.write('', done));
        entry.terminal.reset();
        entry.start();
      }
      ptyscopeLab.chosen = entry.controls;
    },
    leave() {
      for (const { controls } of found.values()) controls?.probe.detach();
      delete Object.prototype._addonManager;
      delete globalThis.ptyscopeLab;
    },
  };
}
