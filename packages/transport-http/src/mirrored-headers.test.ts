import { expect, test } from 'vitest';
import { checkParamHeader } from './mirrored-headers.ts';

const check = (header, value) =>
  checkParamHeader({ header: (name) => (name === 'mcp-param-a' ? header : undefined) }, 'A', value);

test.each([
  ['eu', 'eu'],
  ['', ''],
  ['true', true],
  ['-7', -7],
  ['42.0', 42],
  [undefined, undefined],
  [undefined, null],
  ['=?base64??=', ''],
  ['=?base64?IMOpCg==?=', ' é\n'],
  ['=?base64?77u/YQ==?=', '\uFEFFa'],
  ['=?base64?NDI=?=', 42],
  ['=?base64?YQ==', '=?base64?YQ=='],
  ['=?BASE64?YQ==?=', '=?BASE64?YQ==?='],
])('%j mirrors %j', (header, value) => {
  expect(check(header, value)).toBeUndefined();
});

test.each([
  [undefined, 'eu', 'is missing'],
  [undefined, false, 'is missing'],
  ['eu', undefined, 'does not match'],
  ['null', null, 'does not match'],
  ['EU', 'eu', 'does not match'],
  ['True', true, 'does not match'],
  ['', 0, 'does not match'],
  ['0x2a', 42, 'does not match'],
  ['42.0', '42', 'does not match'],
  ['a', ['a'], 'does not match'],
  ['=?base64?YQ==?=', '=?base64?YQ==?=', 'does not match'],
  ['é', 'é', 'must be ASCII'],
  ['=?base64?YQ?=', 'a', 'must be ASCII'],
  ['=?base64?Y Q=?=', 'a', 'must be ASCII'],
  ['=?base64?====?=', '', 'must be ASCII'],
  ['=?base64?/w==?=', '\uFFFD', 'must be ASCII'],
])('%j does not mirror %j', (header, value, complaint) => {
  expect(check(header, value)).toContain(`The Mcp-Param-A header ${complaint}`);
});
