const {terminal} = require('terminal-kit');

const stops = ['Harbour', 'Fish market', 'Old mill', 'Town hall', 'Library', 'School', 'Hospital',
  'Stadium', 'Brewery', 'Forest gate', 'Quarry', 'Summit'];
terminal('Tram tickets\nWhere do you get off?\n');
terminal.singleColumnMenu(stops.slice(-Number(process.argv[2])), () => process.exit());
