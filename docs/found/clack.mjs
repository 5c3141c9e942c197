// Two questions and a spinner.
import {intro, outro, select, spinner, text} from '@clack/prompts';

intro('Garden planner');
const plants = ['Tomatoes', 'Runner beans', 'Courgettes', 'Sweet peas', 'Onions', 'Strawberries'];
await select({
  message: 'Which of these plants shall go into the bed by the south wall?',
  options: plants.map(value => ({value, hint: 'needs sun, and water on every second day'})),
});
await text({message: 'What shall the label on that bed say?'});
const planting = spinner();
planting.start('Digging the bed over, and working the compost into the soil');
await new Promise(done => setTimeout(done, 600));
planting.stop('The bed is planted');
outro('Happy gardening');
