// Finds the xterm.js terminals of a page that knows nothing of us, and attaches a probe to each.
// It runs in every frame. The lab puts the other scripts in front of it, and `ptyscopeReport` in the page.
globalThis.ptyscopeLab?.leave();
const prefix = Math.random().toString(36).slice(2, 8);
const found = new Map();
const report = (message) => (window === top ? globalThis.ptyscopeReport?.(message) : callFrame(top, 0, 'report', message));

function follow(id, before) {
  const entry = found.get(id);
  const log = (event) => report(JSON.stringify({ ...event, terminal: id }));
  const own = globalThis.ptyscopeProbe; // the app may have a probe of its own
  entry.controls = ptyscopeControls(entry.terminal, attach(entry.terminal, { debug: true, log, before, around: placeInThePage }));
  globalThis.ptyscopeProbe = own;
}

function enter(terminal) {
  const id = `${prefix}-${found.size}`;
  found.set(id, { terminal });
  return id;
}

const adopt = (terminal) => follow(enter(terminal));
const isKnown = (element) => [...found.values()].some(({ terminal }) => terminal.element?.contains(element));
const unknown = () => [...document.querySelectorAll('.xterm-helper-textarea')].find((each) => !isKnown(each));

async function adoptCore(core) {
  if (!core?.buffers || isKnown(core.element)) return;
  const id = enter(faceOf(core));
  while (core._writeBuffer._pendingData || core._inputHandler._parser.currentState) await new Promise((done) => setTimeout(done));
  follow(id, outputFor(core));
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

const inThisFrame = {
  /** The ids of those that are in view, the newest first. */
  async terminals(selector) {
    if (document.readyState !== 'loading' && unknown()) adoptCore(coreBehind(unknown().closest('.xterm')));
    const place = found.size ? await placeInThePage([], selector) : null;
    return [...found]
      .filter(([, { controls, terminal: { element } }]) => controls && element?.isConnected && isShown(element) && (place?.shown ?? true))
      .filter(([, { terminal }]) => !selector || place?.matches || terminal.element.closest(selector))
      .map(([id]) => id)
      .reverse();
  },
  isHere: () => true,
  hasAnUnknown: () => !!unknown(),
  isInThePage: (id) => !!found.get(id)?.terminal.element?.isConnected,
  control: (id, name, ...values) => found.get(id).controls[name](...values),
  /** Of the first element for a selector that can be seen and is not moving, and whether a click would reach it. */
  async middleOf(selector) {
    const element = [...document.querySelectorAll(selector)].find((each) => each.getClientRects().length);
    element?.scrollIntoViewIfNeeded?.();
    const middle = ({ x, y, width, height }) => [x + width / 2, y + height / 2];
    const before = element && middle(element.getBoundingClientRect());
    await new Promise((done) => setTimeout(done, 50));
    const now = element?.isConnected && middle(element.getBoundingClientRect());
    if (!now || `${now}` !== `${before}`) return null;
    const { x, y } = (await placeInThePage()) ?? { x: 0, y: 0 };
    return [now[0] + x, now[1] + y, element.contains(document.elementFromPoint(...now))];
  },
  leave() {
    for (const { controls } of found.values()) controls?.probe.detach();
    stopAnswering();
    delete Object.prototype._addonManager;
    delete globalThis.ptyscopeLab;
  },
};
const stopAnswering = answerCalls(inThisFrame, { placeOf, report: (_, message) => report(message) });

const frameOf = new Map(); // by a terminal's id
const inFrame = (frame, patience, name, ...values) => (frame === window ? inThisFrame[name](...values) : callFrame(frame, patience, name, ...values));
const everywhere = (...call) => Promise.all([window, ...framesIn(window)].map(async (frame) => [frame, await inFrame(frame, 500, ...call)]));
const anywhere = async (...call) => (await everywhere(...call)).map(([, value]) => value).find(Boolean) ?? null;
const ofATerminal = (name, id, ...values) => inFrame(frameOf.get(id) ?? window, 30_000, name, id, ...values);

globalThis.ptyscopeLab = {
  async terminals(selector) {
    const answered = await everywhere('terminals', selector);
    return answered.flatMap(([frame, ids]) => (ids ?? []).filter((id) => frameOf.set(id, frame)));
  },
  isEverywhere: async () => (await everywhere('isHere')).every(([, answer]) => answer),
  hasAnUnknown: () => anywhere('hasAnUnknown'),
  middleOf: (selector) => anywhere('middleOf', selector),
  isInThePage: (id) => ofATerminal('isInThePage', id),
  /** The controls of one terminal, wherever it is. */
  of: (id) => new Proxy({}, { get: (_, name) => (...values) => ofATerminal('control', id, name, ...values) }),
  unknown,
  adoptCore,
  leave() {
    for (const frame of framesIn(window)) callFrame(frame, 0, 'leave');
    inThisFrame.leave();
  },
};
