const inquirer = require('inquirer');

console.log('Post office');
inquirer.prompt([{type: 'password', name: 'phrase', message: 'Locker phrase'}], () => {});
