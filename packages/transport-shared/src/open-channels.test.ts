import { expect, test } from 'vitest';
import { OpenChannels } from './open-channels.ts';

test('holds just the channels that have not left, in whatever order and however often they leave', () => {
  const open = new OpenChannels();
  const channels = ['a', 'b', 'c', 'd', 'e'].map((name) => ({ name }));
  for (const channel of channels) open.add(channel);
  const left = (...indexes) => {
    for (const index of indexes) open.delete(channels[index]);
    return [...open].map(({ name }) => name).sort();
  };
  expect(left(1, 1)).toEqual(['a', 'c', 'd', 'e']);
  expect(left(3, 4, 3)).toEqual(['a', 'c']);
  expect(left(0, 2)).toEqual([]);
});
