import { lenientTool } from './inputs.ts';
import { listResources } from './list/list-tool.ts';
import { readResource } from './read/read-tool.ts';
import type { SearchInput } from './search/search.ts';
import type { ModelTool } from './tool.ts';

/** What the tools say of themselves. */
export interface ToolSettings {
  /** What is served, in a sentence or two. It leads the description of the search tool. */
  readonly about?: string | undefined;
}

const string = (description: string) => ({ type: 'string', description });
const integer = (description: string) => ({ type: 'integer', description });

const prefix = string('Only URIs or paths that start so.');
const glob = string('Only paths that fit, as *.ts, src/**/*.{js,ts} or !*.md.');
const cursor = string('From the result before, to go on.');

/** `list_resources`. */
export function listTool(): ModelTool {
  return lenientTool(
    {
      title: 'List resources',
      description:
        'Lists resources as a tree, and URI templates. A URI is the heading, the folders and the name, joined. A closed folder shows its count.',
      inputs: { prefix, glob, depth: integer('Levels to open. Default: all that fit.'), cursor },
    },
    listResources,
  );
}

/** `read_resource`. */
export function readTool(): ModelTool {
  return lenientTool(
    {
      title: 'Read a resource',
      description:
        'Reads a resource, or any lines of even a very large one. A folder reads as its tree. A result that is cut says how to go on.',
      inputs: {
        uri: string('A URI or path. In a template, fill in and percent-encode the variables.'),
        startLine: integer('From 1. -20 gives the last 20 lines.'),
        lines: integer('How many. Default: all that fit.'),
        cursor,
      },
      required: ['uri'],
    },
    readResource,
  );
}

/** `search_resources`. */
export function searchTool({ about }: ToolSettings = {}): ModelTool {
  const description =
    'Searches contents and names. A hit is "<uri>:<line>: <text>"; read on from it with read_resource and startLine.';
  return lenientTool<SearchInput>(
    {
      title: 'Search resources',
      description: about ? `${about}\n${description}` : description,
      inputs: {
        query: string(
          'Exact text within one line, in any case unless it has a capital; or words to rank by.',
        ),
        mode: {
          ...string(
            'lines (default): as grep. files: hits per resource. ranked: the ten best passages for a question.',
          ),
          enum: ['lines', 'files', 'ranked'],
        },
        regex: { type: 'boolean', description: 'Takes the query as an RE2 regular expression.' },
        context: integer('Lines to show around each hit.'),
        prefix,
        glob,
        cursor,
      },
      required: ['query'],
    },
    // Its code loads with the first search, which keeps the first answer quick.
    async (input, context) =>
      (await import('./search/search-tool.ts')).searchResources(input, context),
  );
}
