import { expect, test } from 'vitest';
import { z } from 'zod';
import { describe, explain, namedValues, refusesAbsence, refusesText, validator } from './index.ts';

const plain = { type: 'object', properties: { id: { type: 'integer' } }, required: ['id'] };

test.each([
  ['JSON Schema', plain],
  ['a Standard Schema', z.object({ id: z.int() })],
])('%s validates, names the place of an issue, and describes itself', async (_, schema) => {
  const validate = validator(schema);
  expect(await validate({ id: 7 })).toMatchObject({ value: { id: 7 } });
  expect(explain((await validate({ id: 'seven' })).issues)).toMatch(/^id: /);
  expect(describe(schema, 'input')).toMatchObject(plain);
});

test('a schema tells what it takes before any value comes', () => {
  expect(namedValues(z.enum(['open', 'paid']))).toEqual(['open', 'paid']);
  expect([z.number(), z.coerce.number()].map(refusesText)).toEqual([true, false]);
  expect([z.string(), z.string().optional()].map(refusesAbsence)).toEqual([true, false]);
});
