// Lets the lab's scripts in a page's frames call each other, whatever their origins.

const answers = new Map();
let calls = 0;

/** Null if the frame does not answer in time: it may be gone, or have none of our scripts. */
function callFrame(frame, patience, name, ...values) {
  return new Promise((done, fail) => {
    answers.set(++calls, ({ value, error }) => (error ? fail(new Error(error)) : done(value)));
    frame.postMessage({ ptyscope: { number: calls, name, values } }, '*');
    setTimeout(done, frame.closed ? 0 : patience, null);
  });
}

const framesIn = (outer) => Array.from({ length: outer.length }, (_, n) => [outer[n], ...framesIn(outer[n])]).flat();

/** `forTheTop` may be called by the top window alone, and `forFrames` by any. Returns how to stop. */
function answerCalls(forTheTop, forFrames) {
  async function listener(event) {
    const { number, name, values, ...answer } = event.data?.ptyscope ?? {};
    if (!number) return;
    event.stopImmediatePropagation(); // the app knows nothing of these
    if (!name) return answers.get(number)?.(answer), answers.delete(number);
    const call = async () => (event.source === top ? forTheTop[name](...values) : forFrames[name](event.source, ...values));
    const result = await call().then((value) => ({ value }), (error) => ({ error: String(error) }));
    event.source?.postMessage({ ptyscope: { number, ...result } }, '*');
  }
  addEventListener('message', listener, true);
  return () => removeEventListener('message', listener, true);
}

/** Where this frame stands in the page, and what covers it. `points` and the selector are tried on the way out. */
const placeInThePage = (points = [], selector = null) => (window === top ? null : callFrame(parent, 5000, 'placeOf', points, selector));

async function placeOf(frame, points, selector) {
  const element = [...document.querySelectorAll('iframe, frame')].find((each) => each.contentWindow === frame);
  const [area, style] = [rectangle(element), getComputedStyle(element)];
  const [x, y] = [area.x + element.clientLeft + parseFloat(style.paddingLeft), area.y + element.clientTop + parseFloat(style.paddingTop)];
  const here = points.map((point) => [point[0] + x, point[1] + y]);
  const whole = { x: 0, y: 0, shown: true, covers: [], hiders: [], viewport: { width: innerWidth, height: innerHeight } };
  const outer = (await placeInThePage(here, selector)) ?? whole;
  return {
    x: x + outer.x,
    y: y + outer.y,
    shown: outer.shown && isShown(element),
    viewport: outer.viewport,
    matches: outer.matches || !!(selector && element.closest(selector)),
    covers: [...coversOf(element).map((cover) => ({ ...cover, x: cover.x + outer.x, y: cover.y + outer.y })), ...outer.covers],
    hiders: hidersOf(element, here).map((hider, index) => hider ?? outer.hiders[index] ?? null),
  };
}
