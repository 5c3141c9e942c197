const Listr = require('listr');

const rooms = ['attic', 'study', 'nursery', 'landing', 'hall', 'parlour', 'kitchen', 'pantry', 'porch', 'cellar'];
console.log('Spring cleaning');
new Listr(rooms.slice(0, Number(process.argv[2])).map(room => ({
  title: `Dust the ${room}`,
  task: () => new Promise(done => setTimeout(done, 70)),
}))).run().then(() => console.log('The house is clean.'));
