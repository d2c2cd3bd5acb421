import { expect, test, vi } from 'vitest';
import { z } from 'zod';
import { z as z3 } from 'zod/v3';
import { defineSource } from '../../index.ts';
import { serve } from '../../server.fixture.ts';

const numberSchema = (takes) => ({
  '~standard': {
    version: 1,
    vendor: 'other',
    validate: (value) => (typeof value === takes ? { value } : { issues: [{ message: 'No' }] }),
    jsonSchema: { input: () => ({ type: 'number' }) },
  },
});

function register(id) {
  const { server } = serve();
  const template = 'x://a{?id}';
  server.resource(template, defineSource(template, { name: 'A', params: { id }, read: () => 'a' }));
}

test('a schema that can match no text throws, with the way to mend it', () => {
  const schemas = [z.number(), z.int().optional(), z.boolean(), z.date(), z.bigint().default(1n)];
  for (const schema of [
    ...schemas,
    z.number().transform(String),
    z3.number(),
    numberSchema('number'),
  ])
    expect(() => register(schema)).toThrow(/params\.id can never match.*z\.coerce\.number\(\)/);
});

test('a schema that converts is taken, and its refinements do not run', () => {
  const refinement = vi.fn();
  for (const schema of [
    z.coerce.number().refine(refinement).optional(),
    z3.coerce.number(),
    z.preprocess(Number, z.number()),
    z.string().transform(Number).pipe(z.number()),
    z.union([z.number(), z.string()]),
    z.stringbool(),
    numberSchema('string'),
  ])
    expect(() => register(schema)).not.toThrow();
  expect(refinement).not.toHaveBeenCalled();
});
