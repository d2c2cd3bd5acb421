import type { Fields } from './link.ts';

/** A request as the instance knows it, without the prefix on the name of a tool or a prompt. */
export function withoutPrefix(prefix: string, method: string, params: Fields): Fields {
  const bare = (named: Fields) => ({ ...named, name: String(named.name).slice(prefix.length) });
  if (method === 'tools/call' || method === 'prompts/get') return bare(params);
  const ref = Object(params.ref);
  return method === 'completion/complete' && ref.type === 'ref/prompt'
    ? { ...params, ref: bare(ref) }
    : params;
}

/** A result as the client gets it, with the prefix on the names in a list of tools or prompts. */
export function withPrefix(prefix: string, method: string, result: Fields): Fields {
  const list = /^(tools|prompts)\/list$/.exec(method)?.[1];
  const items = list && result[list];
  if (!list || !Array.isArray(items)) return result;
  return { ...result, [list]: items.map((item) => ({ ...item, name: prefix + item.name })) };
}

/** The prefix that the names in a list have. URIs have none. */
export function prefixIn(list: string, prefix: string): string {
  return list === 'tools' || list === 'prompts' ? prefix : '';
}
