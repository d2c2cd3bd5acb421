const CODE = /(^ *```.*?^ *```$|(?<!\\)`[^`\n]+(?<!\\)`)/ms;
const BOLD = /(?<![\\*])(\*\*\*?)([^\s*](?:[^*\n]*[^\s*\\])?)\1(?!\*)/g;
const ITALIC = /(?<![\\*\p{L}\p{N}])\*([^\s*](?:[^*\n]*[^\s*\\])?)\*(?![*\p{L}\p{N}])/gu;
const ESCAPE = /\\([\\`*_[\]<>~$#&.+!()-])/g;
const ANCHOR = /<a id="[^"\n]*"><\/a>/g;
const EMBEDDED_DATA = /\bdata:([\w.+/-]+)(?:;[\w=.-]+)*;base64,[\w+/=%-]+/g;

/**
 * A converter's Markdown with its words as they stand in the document, so that a search finds them:
 * `claim\_id` and `the **net** sum` lose their escapes and emphasis.
 */
export function plainWords(markdown: string): string {
  const inProse = (prose: string) =>
    prose
      .replace(ANCHOR, '')
      .replace(BOLD, '$2')
      .replace(ITALIC, '$1')
      .replace(ESCAPE, '$1')
      .replace(/\n{3,}/g, '\n\n');
  return markdown
    .split(CODE)
    .map((part, index) => (index % 2 === 0 ? inProse(part) : part))
    .join('');
}

/** Text with one kind of space, of hyphen and of line end, no base64, and no line that passes for a mark. */
export function tidy(text: string): string {
  return text
    .replace(/\r\n?/g, '\n')
    .replace(/[\u00a0\u202f]/g, ' ')
    .replace(/\u2011/g, '-')
    .replace(/[\0\u00ad]/g, '')
    .replace(/[\ufb00-\ufb06]/g, (ligature) => ligature.normalize('NFKC'))
    .replace(EMBEDDED_DATA, 'embedded:$1')
    .replace(/^<!--/gm, ' $&')
    .replace(/^\n+/, '')
    .trimEnd()
    .normalize();
}

/** A part of a document, under the line that names its place. */
export function marked(place: string, text = ''): string {
  return `<!-- ${place.replace(/\s+/g, ' ')} -->\n${tidy(text)}`.trimEnd();
}
