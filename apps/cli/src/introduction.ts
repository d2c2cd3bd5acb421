import type { ServeFlags } from './flags.ts';
import type { Source } from './sources/source.ts';

/** The owner's own words lead the search tool's description too, if they are as short as this. */
const SHORT_INSTRUCTIONS = 200;

/** What a client calls the server: `--name`, or else the names of its sources. */
export function nameOf(sources: readonly Source[], flags: ServeFlags): string {
  return flags.name ?? (sources.map(({ name }) => name).join('-') || 'files');
}

/**
 * What a model is told before its first call. `about` leads the search tool's description, since many
 * clients never show `instructions`.
 */
export function introduce(sources: readonly Source[], flags: ServeFlags) {
  const { name, instructions = '' } = flags;
  const served = `${name ? `"${name}"` : 'This server'} has ${sources.map(({ about }) => about).join('; ')}.`;
  const kinds = [...new Set(sources.flatMap(({ leftOut }) => leftOut))];
  const leftOut = kinds.length > 0 ? `Left out: ${kinds.join(', ')}.` : '';
  const own = instructions.length <= SHORT_INSTRUCTIONS ? asSentence(instructions) : '';
  const advice =
    flags.agent === false
      ? 'It is read-only.'
      : 'It is read-only. Find things with search_resources, look around with list_resources, and read with read_resource.';

  return {
    instructions: [instructions, served, leftOut, advice].filter(Boolean).join('\n'),
    about: [own, served, leftOut].filter(Boolean).join(' '),
  };
}

function asSentence(text: string): string {
  return text.replace(/\s+/g, ' ').replace(/[\p{L}\p{N}]$/u, '$&.');
}
