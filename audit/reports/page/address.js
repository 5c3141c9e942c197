// The address names all that is on screen, so that a link, a reload and Back each bring it again.
const BETWEEN_REWRITES = 350; // milliseconds; browsers limit how often the address may change
let knownHash = location.hash; // if it is another, the reader has just left for that
let dueAddress = null;
let rewriteTimer = null;

function writeTheAddress() {
  if (dueAddress !== null && location.hash === knownHash) history.replaceState('visited', '', `#${dueAddress}`);
  else return false;
  dueAddress = null;
  knownHash = location.hash;
  document.querySelector('#tabs [aria-current]').hash = knownHash;
  return true;
}

// It adds no page for Back to return to. Of a quick series, the first and the last are written.
function rewriteTheAddress(address) {
  const write = () => (rewriteTimer = writeTheAddress() ? setTimeout(write, BETWEEN_REWRITES) : null);
  dueAddress = address;
  if (!rewriteTimer) write();
}

function leaveFor(address) {
  writeTheAddress();
  location.hash = address;
}

// A card or a state, with what the reader has chosen in it.
class Place {
  constructor(name) {
    this.name = name;
    this.chosen = new Map();
    this.choosers = new Map();
  }

  get address() {
    return [this.name, ...[...this.chosen].filter(([, value]) => value).map(([key, value]) => `${key}=${value}`)].join('&');
  }

  // A button for each value. The first is the usual one, which the address leaves out.
  buttons(key, values, labels, show) {
    const buttons = values.map((value, index) => make('button', { onclick: () => (choose(value), rewriteTheAddress(this.address)) }, labels[index]));
    const choose = (value) => {
      const chosen = Math.max(values.map(String).indexOf(String(value)), 0);
      if (buttons[chosen].ariaPressed === 'true') return;
      buttons.forEach((button, index) => (button.ariaPressed = index === chosen));
      this.chosen.set(key, chosen ? values[chosen] : null);
      show(values[chosen]);
    };
    this.choosers.set(key, choose);
    choose(values[0]);
    return buttons;
  }

  open(address) {
    for (const [key, choose] of this.choosers) choose(address.get(key));
  }
}
