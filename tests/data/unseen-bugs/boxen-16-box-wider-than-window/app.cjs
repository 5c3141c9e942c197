const boxen = require('boxen');

console.log('Ferry news');
console.log(boxen('The evening crossing leaves from the north pier today.', {padding: 1}));
console.log('Have a good trip.');
