import { expect } from 'vitest';
import { defineSource } from '../../index.ts';
import { modern, serve } from '../../server.fixture.ts';

export const textsOf = ({ content }) =>
  content.map((block) => block.text ?? block.resource?.text ?? '');

/** A server with the tools, and a model's view of it. Every result is held to the budget. */
export function forModel(resourceTools = {}, options = {}) {
  const { server, errors } = serve({ resourceTools, ...options });
  const call = async (name, input, auth?) => {
    const result = await modern(server, auth)('tools/call', { name, arguments: input });
    expect(textsOf(result).join('').length).toBeLessThanOrEqual(resourceTools.maxChars ?? 30_000);
    return result;
  };
  /** The texts of each result, without its last block where that says how to go on. */
  const follow = async (name, input, auth?) => {
    const pages = [];
    for (let next = [name, input]; next; ) {
      const result = await call(...next, auth);
      expect(result.isError, textsOf(result)[0]).toBeUndefined();
      const texts = textsOf(result);
      const [, tool, json] = /call (\w+) with (\{.*\})$/.exec(texts.at(-1)) ?? [];
      next = json && [tool, JSON.parse(json)];
      pages.push((next ? texts.slice(0, -1) : texts).join(''));
    }
    return pages;
  };
  const first = async (...args) => textsOf(await call(...args))[0];
  const hits = async (input, auth?) =>
    (await follow('search_resources', input, auth)).join('\n').split('\n');
  return { server, errors, call, follow, first, hits };
}

/** Texts or bytes by name, as a source with both hooks. */
export function shelf(books, encoding?) {
  const bytes = new Map(Object.entries(books).map(([id, book]) => [id, Buffer.from(book)]));
  return defineSource({
    name: 'Shelf',
    read: ({ id }) => books[id],
    list: () => Object.keys(books).map((id) => ({ params: { id }, name: id })),
    readRange: ({ id }, { start, end }) =>
      bytes.has(id)
        ? { bytes: bytes.get(id).subarray(start, end), size: bytes.get(id).length, encoding }
        : undefined,
    searchPatterns: true,
    *search({ matches }) {
      for (const [id, book] of Object.entries(books)) {
        for (const [index, text] of String(book).split('\n').entries()) {
          if (matches(text)) yield { params: { id }, line: index + 1, text };
        }
      }
    },
  });
}

export const numbered = (count) =>
  Array.from({ length: count }, (_, n) => `line ${n + 1}\n`).join('');

export const redacting =
  (pattern, replacement = 'REDACTED') =>
  async ({ method }, next) => {
    const result = await next();
    if (method !== 'resources/read') return result;
    const redact = (part) => ({ ...part, text: part.text.replace(pattern, replacement) });
    return { contents: result.contents.map(redact) };
  };
