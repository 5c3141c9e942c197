const prompts = require('prompts');

console.log('Orchard planner');
prompts({
  type: 'select', name: 'tree', message: 'Which tree shall we plant along the southern wall?',
  choices: ['apple', 'quince', 'plum'].map(title => ({title, value: title})),
});
