const blessed = require('blessed');

const screen = blessed.screen();
const table = blessed.listtable({parent: screen, top: 1, left: 1, width: 'shrink', height: 8, border: 'line'});
function show(cargo) {
  table.setData([['Ship', 'Cargo'], ['Petrel', cargo], ['Gannet', 'salt']]);
  screen.render();
}
screen.key('u', () => show('tea'));
show('tea, timber, wool and copper wire');
