const Table = require('cli-table3');

const table = new Table({head: ['Page', 'Updated']});
table.push([{content: 'Tide tables', href: process.argv[2]}, 'Monday'], ['Moorings', 'Friday']);
console.log(table.toString());
