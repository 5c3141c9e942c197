// Prints the seconds that xterm.js takes to replay the casts named: the best of five rounds.
import { readFileSync } from 'node:fs';
import headless from '@xterm/headless';

const casts = process.argv.slice(2).map((file) => readFileSync(file, 'utf8').trim().split('\n').map((line) => JSON.parse(line)));

async function replay([header, ...events]) {
  const terminal = new headless.Terminal({ cols: header.width, rows: header.height, scrollback: 100000, logLevel: 'off' });
  for (const [, code, data] of events) {
    if (code === 'o') terminal.write(data);
    if (code === 'r') terminal.write('', () => terminal.resize(...data.split('x').map(Number)));
  }
  await new Promise((parsed) => terminal.write('', parsed));
}

const times = [];
for (let round = 0; round < 5; round++) {
  const began = performance.now();
  for (const cast of casts) await replay(cast);
  times.push(performance.now() - began);
}
console.log(Math.min(...times) / 1000);
