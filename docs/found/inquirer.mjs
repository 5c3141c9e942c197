// Two questions.
import {checkbox, input} from '@inquirer/prompts';

console.log('Garden planner');
const plants = ['Tomatoes', 'Runner beans', 'Courgettes', 'Sweet peas', 'Onions', 'Strawberries'];
await checkbox({message: 'Which of these plants shall go into the bed by the south wall?', choices: plants});
await input({message: 'What shall the label on that bed say?'});
console.log('Happy gardening');
