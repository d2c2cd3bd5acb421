import type { JSONRPCMessage, ServerNotification } from '@mcp-resources/protocol';
import {
  ErrorCode,
  JSONRPC_VERSION,
  MetaKey,
  MODERN_REVISION,
} from '@mcp-resources/protocol/constants';
import { createParser } from 'eventsource-parser';
import { toBase64 } from './base64.ts';
import { find } from './dom.ts';
import { askForToken, token } from './token.ts';

const ENDPOINT = decodeURIComponent(find('endpoint', HTMLMetaElement).content);

const META = {
  [MetaKey.ProtocolVersion]: MODERN_REVISION,
  [MetaKey.ClientInfo]: { name: 'explorer', version: '1.0.0' },
  [MetaKey.ClientCapabilities]: { elicitation: { form: {} } },
};

export type Params = { uri?: string; name?: string; [other: string]: unknown };

export interface RequestOptions {
  signal?: AbortSignal;
  /** Headers that repeat a part of the request, beside those that every request has. */
  mirrored?: Record<string, string>;
  /** Gets the request's progress, or its subscription's notifications. */
  onNotification?(notification: ServerNotification): void;
}

/** The server gave no answer, or cannot give one now. Asking again later may help. */
export class Unavailable extends Error {
  constructor(
    message: string,
    readonly retryAfterMs = 0,
  ) {
    super(message);
  }
}

/** The server wants a token, or a better one. */
export class Unauthorized extends Error {}

let lastId = 0;

/** Makes a request on revision 2026-07-28, which needs no handshake. */
export async function request<Result>(
  method: string,
  params: Params,
  { signal, mirrored, onNotification }: RequestOptions = {},
): Promise<Result> {
  const id = ++lastId;
  const _meta = { ...META, progressToken: id };
  const body = JSON.stringify({
    jsonrpc: JSONRPC_VERSION,
    id,
    method,
    params: { ...params, _meta },
  });
  const headers = headersFor(method, { ...mirrored, 'mcp-name': params.uri ?? params.name });

  let response: Response | undefined;
  let answer: JSONRPCMessage | undefined;
  try {
    response = await fetch(ENDPOINT, { method: 'POST', headers, body, signal });
    await receive(response, (message) => {
      if ('method' in message) onNotification?.(message as ServerNotification);
      else answer = message;
    });
  } catch {
    // A connection that fails leaves no answer, which is dealt with below.
  }
  signal?.throwIfAborted();
  if (answer && 'result' in answer) return checked(answer.result) as Result;
  const error = failure(response, answer && 'error' in answer ? answer.error : undefined);
  if (response?.status === 401) askForToken(error.message);
  throw error;
}

function checked(result: { resultType?: string }): object {
  const { resultType = 'complete' } = result;
  if (resultType === 'complete' || resultType === 'input_required') return result;
  throw new Error(`The server's answer is of an unknown type, "${resultType}".`);
}

function headersFor(method: string, mirrored: Record<string, string | undefined>): Headers {
  const headers = new Headers({
    accept: 'application/json, text/event-stream',
    'content-type': 'application/json',
    'mcp-protocol-version': MODERN_REVISION,
    'mcp-method': method,
  });
  if (token !== null) headers.set('authorization', `Bearer ${token}`);
  for (const [name, value] of Object.entries(mirrored)) {
    if (value === undefined) continue;
    headers.set(name, /^\w[!-~]*$/.test(value) ? value : `=?base64?${toBase64(value)}?=`);
  }
  return headers;
}

async function receive(response: Response, onMessage: (message: JSONRPCMessage) => void) {
  if (!response.headers.get('content-type')?.startsWith('text/event-stream')) {
    return onMessage(await response.json());
  }
  const parser = createParser({ onEvent: ({ data }) => onMessage(JSON.parse(data)) });
  await response.body
    ?.pipeThrough(new TextDecoderStream())
    .pipeTo(new WritableStream({ write: parser.feed }));
}

function failure(response?: Response, error?: { message: string; code: number }): Error {
  if (!response) return new Unavailable('The server cannot be reached.');
  const { ok, status, headers } = response;
  if (status === 401 || headers.has('www-authenticate')) {
    return new Unauthorized(error?.message ?? 'The token was refused.');
  }
  const message = error
    ? `${error.message} (${error.code})`
    : `The server answered with HTTP ${status}.`;
  if (status === 429 || status > 500 || error?.code === ErrorCode.Unavailable) {
    return new Unavailable(message, 1000 * Number(headers.get('retry-after')) || 0);
  }
  if (ok && !error) return new Unavailable('The connection ended before the server had answered.');
  if (error || status !== 404) return new Error(message);
  return new Error(`There is no MCP endpoint at ${ENDPOINT}. Name its path in explorer({ path }).`);
}
