// A thread that reports the highest resident size of its process, when it is told to stop.
import { parentPort } from 'node:worker_threads';

let peak = 0;
const sample = () => {
  peak = Math.max(peak, process.memoryUsage.rss());
};
const timer = setInterval(sample, 1);

parentPort?.once('message', () => {
  clearInterval(timer);
  sample();
  parentPort?.postMessage(peak);
});
parentPort?.postMessage(0);
