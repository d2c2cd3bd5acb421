import { connectInMemory } from '@mcp-resources/server/testing';
import { makeFolder, serveDefinition } from './folder.fixture.ts';
import { directory } from './index.ts';

/** Serves a new folder with the tools, and gives a model's view of it too. */
export function serveTools(files, options = {}, { rules, ...serverOptions } = {}) {
  const folder = makeFolder(files);
  const definition = { ...directory(folder.root, options), ...rules };
  const served = serveDefinition(definition, { resourceTools: {}, ...serverOptions });
  const client = connectInMemory(served.server);
  const call = async (name, input) =>
    (await client.request('tools/call', { name, arguments: input })).content;
  const part = async (path, input) =>
    (await call('read_resource', { uri: `file:///${path}`, ...input }))[0].text;
  /** Every page of hits, without the scheme. */
  const hits = async (query, input?) => {
    const [{ text }, more] = await call('search_resources', { query, ...input });
    const next = / with (\{.*)/.exec(more?.text)?.[1];
    const rest = next ? await hits(query, JSON.parse(next)) : [];
    return [
      ...(text.startsWith('No hits') ? [] : text.replaceAll('file:///', '').split('\n')),
      ...rest,
    ];
  };
  return { ...folder, ...served, call, part, hits };
}
