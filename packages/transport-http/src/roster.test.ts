import { expect, test } from 'vitest';
import { Roster } from './roster.ts';

test.each(['abc', 'acb', 'bac', 'bca', 'cab', 'cba'])('members leave in the order %s', (order) => {
  const roster = new Roster();
  const model = new Set('abc');
  const places = Object.fromEntries([...model].map((member) => [member, roster.add(member)]));
  for (const member of order) {
    roster.remove(places[member]);
    roster.remove(places[member]);
    model.delete(member);
    expect([roster.first, roster.list()]).toEqual([[...model][0], [...model]]);
  }
  roster.add('d');
  expect(roster.list()).toEqual(['d']);
});
