import { ErrorCode } from '@mcp-resources/protocol/constants';
import { globFor, Prefix } from '../prefix.ts';
import { Terms } from '../ranking/terms.ts';
import { isUnspaced } from '../ranking/words.ts';
import { clip } from '../text.ts';
import { type ToolContext, ToolError } from '../tool.ts';
import { convertTheRest } from './converting.ts';
import { searchFiles } from './files-mode.ts';
import { compileGlob } from './glob.ts';
import { searchLines } from './lines-mode.ts';
import { Omissions } from './omissions.ts';
import { compileQuery, plainQuery, type Query } from './query.ts';
import { searchRanked } from './ranked-mode.ts';
import { DEADLINE_MS } from './running.ts';
import { type Answer, answers, type Search, type SearchInput } from './search.ts';

/** A ranking that was not asked for must not keep a plain miss waiting. */
const FALLBACK_MS = 3000;

/** `search_resources`. */
export async function searchResources(
  input: SearchInput,
  { view, maxChars, annotate }: ToolContext,
): Promise<string[]> {
  annotate({ query: input.query, uris: [] });
  const all = await view.sources();
  const prefix = new Prefix(input.prefix, all);
  const search: Search = {
    view,
    prefix,
    glob: input.glob ? await compileGlob(globFor(input.glob, all)) : undefined,
    sources: all.filter(({ template }) => prefix.meets(template)),
    omissions: new Omissions(),
    maxChars,
  };
  try {
    const { blocks, uris } = await answer(input, search);
    annotate({ uris });
    return [...blocks];
  } finally {
    for (const source of search.omissions.unfinished) {
      if (source.converts) void convertTheRest(source, input.query, search);
    }
  }
}

async function answer(input: SearchInput, search: Search): Promise<Answer> {
  if (input.mode === 'ranked') {
    const terms = new Terms(input.query);
    if (terms.words.length === 0) throw new ToolError('A ranked search needs a word to look for.');
    return (await searchRanked(terms, search, DEADLINE_MS)) ?? noHits([], input, search);
  }

  const query = await compileQuery(input.query, input.regex ?? false);
  const searchBy = input.mode === 'files' ? searchFiles : searchLines;
  const exact = await searchBy(query, input, search);
  if (exact) return exact;
  const hints = hintsFor(query);
  if (input.cursor || query.regex) return noHits(hints, input, search);

  if (!query.ignoreCase) {
    const lower = plainQuery(query.text.toLowerCase(), true);
    const inAnyCase = await fallBack('No hits in that case. In any case:', search, (search) =>
      searchBy(lower, { ...input, query: lower.text }, search),
    );
    if (inAnyCase) return inAnyCase;
  }
  // Whatever becomes of the ranking, this is what the exact search found.
  const none = noHits(hints, input, search);
  const terms = new Terms(query.text);
  const isWords =
    /[\p{L}\p{N}]\S*\s.*[\p{L}\p{N}]/u.test(query.text) ||
    (terms.words.length > 1 && terms.words.some(isUnspaced));
  if (!isWords) return none;

  const lead = ['No hits for that exact text.', ...hints, 'The best passages for its words:'];
  const ranked = await fallBack(lead.join(' '), search, (search) =>
    searchRanked(terms, search, FALLBACK_MS),
  );
  if (ranked || !search.omissions.isLate) return ranked ?? none;
  return { ...none, blocks: [`${none.blocks[0]} To rank by its words, set mode to ranked.`] };
}

/** Another search in place of one with no hits. A source that has failed or hung is not asked again. */
async function fallBack(
  lead: string,
  search: Search,
  attempt: (search: Search) => Promise<Answer | undefined>,
): Promise<Answer | undefined> {
  const sources = search.sources.map((source) =>
    search.omissions.troubled.has(source) ? { ...source, searches: false } : source,
  );
  const found = await attempt({ ...search, sources, maxChars: search.maxChars - lead.length - 1 });
  return found && { ...found, blocks: found.blocks.with(0, `${lead}\n${found.blocks[0]}`) };
}

/** What the query may have been meant as. */
function hintsFor({ text, regex, ignoreCase }: Query): string[] {
  const isGlob = /^[^\s\\|^$]*(?:(?<!\.)\*\.[\w{]|\*\*\/)\S*$/.test(text);
  return [
    !regex && isGlob && 'To find resources by a glob, give it to list_resources as glob.',
    text.includes('\\|') && 'For one text or another, write a|b with no backslash, and set regex.',
    !regex &&
      !text.includes('\\|') &&
      /[|\\^$]|\.[*+]/.test(text) &&
      'The query was taken as plain text: for a pattern, set regex.',
    regex && /\\[nr]/.test(text) && 'A pattern is matched against one line, without its end.',
    regex && !ignoreCase && 'In lower case it would match any case.',
  ].filter((hint) => hint !== false);
}

function noHits(hints: readonly string[], input: SearchInput, search: Search): Answer {
  const { sources, omissions, maxChars } = search;
  const notes = clip(omissions.describe(), Math.floor(maxChars / 3));
  const searched = sources.filter(({ searches }) => searches);
  if (searched.length > 0 && searched.every((source) => omissions.troubled.has(source))) {
    throw new ToolError(notes, {
      code: omissions.isLate ? ErrorCode.Timeout : ErrorCode.InternalError,
    });
  }
  const asked = { regex: input.mode !== 'ranked' && input.regex === true };
  const unlisted = searched.find((source) => !source.lists && !answers(source, asked));
  const sentences = [
    `${input.cursor ? 'No more hits' : 'No hits'}${omissions.isPartial ? ' in what was searched' : ''}.`,
    ...(input.cursor ? [] : hints),
    notes,
    unlisted && `${unlisted.template} cannot be given this query, and lists nothing to read.`,
    !input.cursor &&
      sources.some(({ isTemplate, searches }) => isTemplate && !searches) &&
      'What some templates give, such as rows of a database, is not searched: read those.',
  ];
  return { blocks: [sentences.filter(Boolean).join(' ')], uris: [] };
}
