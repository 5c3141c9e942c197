const kit = require('terminal-kit');

const birds = ['wren', 'robin', 'finch', 'swift', 'heron', 'crane', 'raven'];
kit.terminal.fullscreen(true);
const page = kit.terminal.createDocument();
new kit.Text({parent: page, x: 0, y: 0, content: 'Birds seen today'});
const menu = new kit.ColumnMenu({
  parent: page, x: 0, y: 2, width: 20, pageMaxHeight: 6,
  items: birds.map(bird => ({content: bird, value: bird})),
});
page.giveFocusTo(menu);
