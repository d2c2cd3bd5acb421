export const MODERN = '2026-07-28';
export const LEGACY = '2025-11-25';
export const VERSION_KEY = 'io.modelcontextprotocol/protocolVersion';

export function legacy(method: string, params = {}, id = 1) {
  return { jsonrpc: '2.0', id, method, params };
}

export function modern(method: string, params = {}, meta = {}, id = 1) {
  const _meta = {
    [VERSION_KEY]: MODERN,
    'io.modelcontextprotocol/clientCapabilities': {},
    ...meta,
  };
  return legacy(method, { ...params, _meta }, id);
}

export const read = (uri: string, meta = {}, id = 1) => modern('resources/read', { uri }, meta, id);

export const listen = (...resourceSubscriptions: string[]) =>
  modern('subscriptions/listen', { notifications: { resourceSubscriptions } });

export const initialize = (protocolVersion = LEGACY) =>
  legacy('initialize', {
    protocolVersion,
    capabilities: { elicitation: {} },
    clientInfo: { name: 'test', version: '1.0.0' },
  });

export const INITIALIZED = { jsonrpc: '2.0', method: 'notifications/initialized' };

export const textOf = (answer) => answer.result.contents[0].text;

/** The headers that a client sends with a message. */
export function headersFor(message) {
  const version = message?.params?._meta?.[VERSION_KEY];
  const name = message?.params?.uri ?? message?.params?.name;
  return {
    'content-type': 'application/json',
    accept: 'application/json, text/event-stream',
    ...(version && { 'mcp-protocol-version': version, 'mcp-method': message.method }),
    ...(version && name && { 'mcp-name': name }),
  };
}
