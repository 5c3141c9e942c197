const Table = require('cli-table');

const packed = process.argv[2] === 'emoji' ? '✅' : 'yes';
const table = new Table({head: ['Item', 'Packed', 'Bag']});
table.push(['tent', packed, 'green'], ['stove', 'no', 'red'], ['map', packed, 'blue']);
console.log(table.toString());
