import { Ajv2020 } from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
import { describe, expect, test } from 'vitest';
import { withOurDifferences } from './differences.fixture.ts';
import { LEGACY_REVISIONS, MODERN_REVISION } from './index.ts';
import {
  definitionsOf,
  examples,
  hasVectors,
  mutationsOf,
  samplesOf,
  schemaFor,
} from './specification.fixture.ts';

// Parts of other definitions, which we have only as parts of whole messages and content blocks.
const fragments = ['Request', 'Notification', 'Annotated'];

const namesIn = (definitions) =>
  Object.keys(definitions).filter((name) => !fragments.includes(name));

function validatorsFor(definitions) {
  const ajv = addFormats(new Ajv2020({ strict: false })).addSchema({ $defs: definitions }, 'mcp');
  return (name) => ajv.getSchema(`mcp#/$defs/${name}`);
}

/** Asserts that we give the JSON Schema's verdict on every mutation of every case. */
function expectSameVerdicts(definitions, cases) {
  const validatorFor = validatorsFor(definitions);
  const disagreements = [];
  let refusals = 0;
  for (const { name, value } of cases) {
    expect(validatorFor(name)(value), name).toBe(true);
    for (const { change, mutant } of mutationsOf(value, name)) {
      const valid = validatorFor(name)(mutant);
      if (!valid) refusals++;
      if (schemaFor(name).safeParse(mutant).success !== valid) {
        disagreements.push(`${valid ? 'refused' : 'accepted'} ${change}`);
      }
    }
  }
  expect(disagreements).toEqual([]);
  expect(refusals).toBeGreaterThan(cases.length);
}

// Before 2025-11-25, the definition of a method left out the JSON-RPC fields.
function withEnvelope(name, value) {
  if (name.startsWith('JSONRPC') || !value?.method) return value;
  return { jsonrpc: '2.0', ...(name.endsWith('Request') && { id: 1 }), ...value };
}

describe.skipIf(!hasVectors)(`the JSON Schema of ${MODERN_REVISION}`, () => {
  const ourDefinitions = () => withOurDifferences(definitionsOf(MODERN_REVISION));

  test('has no definition without a schema', () => {
    const names = Object.keys(definitionsOf(MODERN_REVISION));
    expect(names).toHaveLength(155);
    expect(names.filter((name) => !schemaFor(name))).toEqual([]);
  });

  test('has 129 examples, which come back unchanged', () => {
    expect(examples()).toHaveLength(129);
    for (const { name, file, value } of examples()) {
      expect(schemaFor(name).parse(value), `${name}/${file}`).toStrictEqual(value);
    }
  });

  test('agrees with us on every mutation of its examples', () => {
    expectSameVerdicts(ourDefinitions(), examples());
  });

  test('agrees with us on every mutation of a value that has all its fields', () => {
    const definitions = ourDefinitions();
    const cases = namesIn(definitions).map((name) => ({
      name,
      value: samplesOf(definitions[name], definitions)[0],
    }));
    expectSameVerdicts(definitions, cases);
  });

  test('allows no variant that we refuse or change', () => {
    const definitions = ourDefinitions();
    const validatorFor = validatorsFor(definitions);
    for (const name of namesIn(definitions)) {
      const values = samplesOf(definitions[name], definitions).filter((value) =>
        validatorFor(name)(value),
      );
      expect(values, name).not.toHaveLength(0);
      for (const value of values)
        expect(schemaFor(name).safeParse(value).data, name).toStrictEqual(value);
    }
  });
});

describe.skipIf(!hasVectors)('the legacy JSON Schemas', () => {
  test.for(LEGACY_REVISIONS)('%s allows no variant that we refuse or change', (revision) => {
    const definitions = definitionsOf(revision);
    for (const name of namesIn(definitions)) {
      for (const sample of samplesOf(definitions[name], definitions)) {
        const isBatch = name === 'JSONRPCMessage' && Array.isArray(sample);
        const value = withEnvelope(name, sample);
        if (!isBatch) expect(schemaFor(name).safeParse(value).data, name).toStrictEqual(value);
      }
    }
  });

  test('agree with us on every mutation of a legacy-only message', () => {
    const modern = definitionsOf(MODERN_REVISION);
    const definitions = definitionsOf('2025-11-25');
    definitions.URLElicitationRequiredError.properties.id = { type: ['string', 'integer', 'null'] };
    const cases = namesIn(definitions)
      .filter((name) => !(name in modern))
      .map((name) => ({ name, value: samplesOf(definitions[name], definitions)[0] }));
    expectSameVerdicts(definitions, cases);
  });
});
