import type { LooseTool } from '../tools/entry.ts';
import { takes } from './inputs.ts';
import { type ListInput, listResourcesTool } from './list-tool.ts';
import { DEFAULT_MAX_CHARS } from './options.ts';
import type { ToolParts } from './parts.ts';
import { readOnlyTool } from './read-only-tool.ts';
import { readResourceTool } from './read-tool.ts';
import type { SearchInput } from './search/search-tool.ts';

const string = (description: string) => ({ type: 'string', description });
const prefix = string('Only URIs that start with this text, scheme included.');
const cursor = string('From the end of the result before, to go on from there.');

/** The tools through which a model reaches resources. */
export function resourceTools(parts: ToolParts, search: boolean): Record<string, LooseTool> {
  return {
    list_resources: listTool(parts),
    read_resource: readTool(parts),
    ...(search && { search_resources: searchTool(parts) }),
  };
}

function listTool(parts: ToolParts): LooseTool {
  const maxChars = Number.isFinite(parts.maxChars) ? parts.maxChars : DEFAULT_MAX_CHARS;
  const listing = {
    title: 'List resources',
    description:
      'Lists the resources of this server, and the URI templates (RFC 6570) from which more URIs can be made. Read any of them with read_resource. The whole list can be long, so give a prefix if you can. Where there are files, reading a folder, such as file:/// for the top one, is a much shorter way to look around. If the result has a nextCursor, call again with it for more.',
    input: takes({ prefix, cursor: string('The nextCursor of the page before.') }),
  };
  return readOnlyTool<ListInput>(listing, maxChars, (input, request) =>
    listResourcesTool(input, maxChars, request, parts),
  );
}

function readTool(parts: ToolParts): LooseTool {
  const inParts = Number.isFinite(parts.maxChars) && {
    startLine: {
      type: 'integer',
      description:
        'The first line, from 1. A negative one counts from the end: -20 gives the last 20 lines.',
    },
    lines: { type: 'integer', minimum: 1, description: 'How many lines. Default: all that fit.' },
    cursor,
  };
  const listing = {
    title: 'Read a resource',
    description: `Reads a resource. Give a URI from list_resources, or one of its templates with the variables filled in and percent-encoded.${inParts ? ` A result holds at most ${parts.maxChars} characters, and one that is cut ends with the arguments that get the rest. Any lines of even a very large text can be read at once.` : ''}`,
    input: takes({ uri: string('The whole URI, with no {braces} left.'), ...inParts }, ['uri']),
  };
  return readOnlyTool(listing, parts.maxChars, (input: { uri: string }, request) =>
    readResourceTool(input, request, parts),
  );
}

function searchTool(parts: ToolParts): LooseTool {
  const listing = {
    title: 'Search resources',
    description:
      'Finds lines in resources, as grep does, and resources by name or description. A hit is a line "<uri>:<line number>: <text>", or "<uri>: <name>". Read around it with read_resource and startLine. Some resources offer only their names and descriptions to search.',
    input: takes(
      {
        query: string(
          'The exact text to find, within one line. Case is ignored unless it holds a capital.',
        ),
        regex: {
          type: 'boolean',
          description:
            'Takes the query as a regular expression (RE2 syntax), such as class \\w+Error|throw.',
        },
        prefix,
        glob: string('Only URIs whose path fits, such as *.ts, src/**/*.{js,ts} or !*.test.ts.'),
        cursor,
      },
      ['query'],
    ),
  };
  // Its code loads with the first search, which keeps start-up quick.
  return readOnlyTool<SearchInput>(listing, parts.maxChars, async (input, request) =>
    (await import('./search/search-tool.ts')).searchResourcesTool(input, request, parts),
  );
}
