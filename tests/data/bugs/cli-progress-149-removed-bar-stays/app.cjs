const {MultiBar} = require('cli-progress');

console.log('Laundry day');
const bars = new MultiBar({
  format: '{load} [{bar}] {value}/{total}', barsize: 20, forceRedraw: process.argv[2] === 'force',
});
const first = bars.create(8, 8, {load: 'whites '});
bars.create(12, 5, {load: 'colours'});
process.stdin.setRawMode(true).once('data', () => {
  bars.remove(first);
  setTimeout(() => {
    bars.stop();
    process.exit();
  }, 400);
});
