import { expect, test } from 'vitest';
import { Collector } from './collector.ts';

test('hands a lone chunk on without a copy', () => {
  const collector = new Collector(10);
  const chunk = Uint8Array.of(1, 2);
  collector.add(chunk);
  expect(collector.take()).toBe(chunk);
  expect(collector.take()).toHaveLength(0);
});

test.each([1, 7, 600])('joins chunks of %i bytes, in a buffer within the limit', (length) => {
  const body = Uint8Array.from({ length: 1000 }, (_, index) => index);
  const collector = new Collector(1000);
  for (let start = 0; start < body.length; start += length) {
    expect(collector.add(body.slice(start, start + length))).toBe(true);
  }
  expect(collector.add(Uint8Array.of(0))).toBe(false);
  const bytes = collector.take();
  expect([bytes, bytes.buffer.byteLength]).toEqual([body, 1000]);
});

test('keeps no chunk once there are two', () => {
  const collector = new Collector(10);
  const chunks = [Uint8Array.of(1), Uint8Array.of(), Uint8Array.of(2), Uint8Array.of(3)];
  for (const chunk of chunks) collector.add(chunk);
  for (const chunk of chunks) chunk.fill(0);
  expect([...collector.take()]).toEqual([1, 2, 3]);
});
