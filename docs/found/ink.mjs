// A list of finished jobs above a box that a key fills.
import {createElement as h, useState} from 'react';
import {Box, Static, Text, render, useInput} from 'ink';

const jobs = ['Fetch the sources', 'Compile the library', 'Link the program', 'Run the tests'];

function App() {
  const [done, setDone] = useState(0);
  useInput(() => setDone(done + 1));
  return h(Box, {flexDirection: 'column'},
    h(Static, {items: jobs.slice(0, done)}, job => h(Text, {key: job}, `Finished: ${job}`)),
    h(Box, {borderStyle: 'round', flexDirection: 'column'},
      h(Text, null, 'Press a key to finish the next of these jobs, one after the other'),
      ...jobs.slice(done).map(job => h(Text, {key: job}, `Waiting: ${job}`))));
}

console.log('Build of the garden planner');
render(h(App));
