import { expect, onTestFinished, test, vi } from 'vitest';
import { Deadlines } from './deadlines.ts';

test('times each waiter out at its own moment, on one timer', () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const deadlines = new Deadlines(100);
  const late = [];
  const [first, done, second] = ['first', 'done', 'second'].map((name) => ({
    timedOut: () => late.push(name),
  }));

  deadlines.start(first);
  const deadline = deadlines.start(done);
  vi.advanceTimersByTime(60);
  deadlines.start(second);
  deadlines.cancel(deadline);
  expect(vi.getTimerCount()).toBe(1);

  vi.advanceTimersByTime(99);
  expect(late).toEqual(['first']);
  vi.advanceTimersByTime(1);
  expect([late, vi.getTimerCount()]).toEqual([['first', 'second'], 0]);
});
