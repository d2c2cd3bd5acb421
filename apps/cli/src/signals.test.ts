import { expect, onTestFinished, test, vi } from 'vitest';
import { nextStopSignal } from './signals.ts';

test('a signal’s echo is caught, and a later signal is not', async () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const others = process.listeners('SIGINT');
  const ours = () => process.listeners('SIGINT').filter((listener) => !others.includes(listener));

  const signalled = nextStopSignal();
  ours()[0]('SIGINT');
  await signalled;
  expect(ours()).toHaveLength(1);
  vi.runAllTimers();
  expect(ours()).toEqual([]);
});
