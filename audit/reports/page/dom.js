// The report's data, and small helpers. The page's scripts are joined into one, with this first.
'use strict';
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId('data').textContent);

// Children that are strings become text nodes. Nothing here is ever parsed as HTML.
function make(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (name.includes('-') || name === 'role') element.setAttribute(name, value);
    else element[name] = value;
  }
  element.append(...present(children));
  return element;
}
const present = (children) => children.flat(Infinity).filter((child) => child != null && child !== false);
const fill = (element, ...children) => element.replaceChildren(...present(children));
const quiet = (...children) => make('p', { className: 'quiet' }, children);
const link = (address, ...children) => make('a', { href: `#${address}` }, children);
const joined = (items, between) => present(items).flatMap((item, index) => (index ? [between, item] : [item]));

const number = (count) => count.toLocaleString('en');
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? '' : 's'}`;
const clamp = (value, least, most) => Math.max(least, Math.min(value, most));

function clock(millis, decimals = 2) {
  if (data.millis < 120000) return `${(millis / 1000).toFixed(decimals)}\u00a0s`;
  const whole = Math.floor(millis / 1000);
  const two = (value) => String(value).padStart(2, '0');
  const fraction = decimals ? `.${String(Math.floor(millis % 1000)).padStart(3, '0').slice(0, decimals)}` : '';
  const minutes = Math.floor(whole / 60);
  const head = data.millis < 3600000 ? minutes : `${Math.floor(minutes / 60)}:${two(minutes % 60)}`;
  return `${head}:${two(whole % 60)}${fraction}`;
}

// The last index at which a rising list is at most the value, or -1.
function lastAtMost(list, value) {
  let low = 0;
  let high = list.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (list[middle] <= value) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

// Calls back with an element's width once it has one, and whenever that changes.
function onWidth(element, draw) {
  let drawnFor = 0;
  const check = () => {
    const width = element.clientWidth;
    if (width && width !== drawnFor) draw((drawnFor = width));
  };
  new ResizeObserver(() => requestAnimationFrame(check)).observe(element);
  queueMicrotask(check);
}
