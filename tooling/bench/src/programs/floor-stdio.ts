import { ready } from '../servers/control.ts';
import { answer } from '../servers/floor.ts';

let rest = '';
process.stdin.setEncoding('utf8').on('data', (chunk: string) => {
  const lines = (rest + chunk).split('\n');
  rest = lines.pop() ?? '';
  let output = '';
  for (const line of lines) {
    const reply = answer(JSON.parse(line));
    if (reply) output += `${reply}\n`;
  }
  if (output) process.stdout.write(output);
});
ready();
