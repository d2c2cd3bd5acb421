import { MODERN_REVISION } from '@mcp-resources/protocol/constants';
import { oneCopy } from '@mcp-resources/transport-shared';
import type { HttpIo } from './http-io.ts';
import { NAMED_BY, type Outline } from './outline.ts';
import { decodeUtf8 } from './payload.ts';

type Headers = Pick<HttpIo, 'header'>;

const PLAIN = /^[\t -~]*$/;
const WRAPPED = /^=\?base64\?(.*)\?=$/;
const BASE64 = /^[A-Za-z\d+/]*={0,2}$/;
const DECIMAL = /^-?\d+(?:\.\d+)?$/;

/** Says how the standard headers of a modern message differ from its body, if they do. */
export function checkStandardHeaders(request: Headers, body: Outline): string | undefined {
  const version = oneCopy(request.header('mcp-protocol-version'));
  const method = oneCopy(request.header('mcp-method'));
  // A notification needs no headers, but those that it has must be true.
  const required = body.id !== undefined;

  // What the body lacks is the server's to refuse, with the code for that.
  if (body.version !== undefined && version !== body.version && (required || version)) {
    return mismatch('MCP-Protocol-Version', version);
  }
  // Another revision may have other headers, and its client needs to hear that it is unsupported.
  if (version !== undefined && version !== MODERN_REVISION) return undefined;
  if (body.method !== undefined && method !== body.method && (required || method)) {
    return mismatch('Mcp-Method', method);
  }
  if (!required || !NAMED_BY.has(body.method)) return undefined;
  return compare('Mcp-Name', request.header('mcp-name'), body.name);
}

/** `initialize` needs no `Mcp-Method`, but one that it has must be true: a gateway may trust it. */
export function checkInitializeHeaders(request: Headers): string | undefined {
  const method = oneCopy(request.header('mcp-method'));
  return method === undefined || method === 'initialize'
    ? undefined
    : mismatch('Mcp-Method', method);
}

/** Says how `Mcp-Param-{name}` differs from the tool argument that it mirrors, if it does. */
export function checkParamHeader(
  request: Headers,
  name: string,
  value: unknown,
): string | undefined {
  return compare(`Mcp-Param-${name}`, request.header(`mcp-param-${name.toLowerCase()}`), value);
}

function compare(name: string, header: string | undefined, value: unknown): string | undefined {
  if (header === undefined) {
    return value === undefined || value === null ? undefined : mismatch(name, header);
  }
  // A value may hold commas of its own, so the header is first taken as it stands.
  if (spells(unwrap(header), value) || repeats(header, value)) return undefined;
  const text = unwrap(oneCopy(header) ?? '');
  if (text === undefined) {
    return `The ${name} header must be ASCII, or UTF-8 in padded base64 as =?base64?...?=`;
  }
  return spells(text, value) ? undefined : mismatch(name, header);
}

/** Whether a header is nothing but plain copies of a text. */
function repeats(header: string, value: unknown): boolean {
  if (typeof value !== 'string' || !PLAIN.test(value) || WRAPPED.test(value)) return false;
  const copy = `${value}, `;
  return `${header}, ` === copy.repeat((header.length + 2) / copy.length);
}

function spells(text: string | undefined, value: unknown): boolean {
  if (text === undefined) return false;
  if (typeof value === 'number') return DECIMAL.test(text) && Number(text) === value;
  return text === (typeof value === 'boolean' ? String(value) : value);
}

function unwrap(header: string): string | undefined {
  if (!PLAIN.test(header)) return undefined;
  const base64 = header[0] === '=' ? WRAPPED.exec(header)?.[1] : undefined;
  if (base64 === undefined) return header;
  // `atob` alone forgives spaces and missing padding, which a gateway before us may read otherwise.
  if (base64.length % 4 !== 0 || !BASE64.test(base64)) return undefined;
  return decodeUtf8(Uint8Array.from(atob(base64), (character) => character.charCodeAt(0)));
}

function mismatch(name: string, header: string | undefined): string {
  return `The ${name} header ${header === undefined ? 'is missing' : 'does not match the body'}`;
}
