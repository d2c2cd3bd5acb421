// Marked parts of a Markdown or SVG file, which the benchmark owns.

const patternFor = (name: string) =>
  new RegExp(`<!-- bench:${name} -->.*?<!-- /bench:${name} -->`, 's');

export const region = (name: string, content: string): string =>
  `<!-- bench:${name} -->\n${content}\n<!-- /bench:${name} -->`;

/** The region, with its marks. */
export const findRegion = (text: string, name: string): string | undefined =>
  patternFor(name).exec(text)?.[0];

export const replaceRegion = (text: string, name: string, content: string): string =>
  text.replace(patternFor(name), () => region(name, content));
