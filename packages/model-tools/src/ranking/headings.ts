export interface Heading {
  /** The outermost is 1. */
  readonly level: number;
  readonly text: string;
}

/**
 * The heading at a line, if there is one. It is asked of each line of one text in turn, since what went
 * before says what a line means.
 */
export type HeadingAt = (lines: readonly string[], index: number) => Heading | undefined;

/** In other kinds of text a `#` or a row of dashes may be anything, so they have no headings. */
export function headingsOf(mimeType = ''): HeadingAt {
  if (/markdown|mdx/.test(mimeType)) return markdownHeadings();
  if (/x-rst/.test(mimeType)) return rstHeadings();
  return () => undefined;
}

/** A longer line is a paragraph, whatever it starts with. */
const LONGEST = 1500;
const HASHES = /^ ?(#{1,6})(?:[ \t]+(.*))?$/;
const HTML_HEADING = /^<h([1-6])\b[^>]*>(.*)/i;
const UNDERLINE = /^(?:={3,}|-{3,})\s*$/;
/** An indented line, a list item, a quote, a table's row or HTML. Dashes under these are a rule. */
const NO_PARAGRAPH = /^(?:[\s>|<]|(?:[-*+]|\d+[.)])\s|[-*_=]{3,}\s*$|$)/;
const FENCE = /^(\s*(?:(?:[-*+]|\d+[.)])\s+)?)(`{3,}(?=[^`]*$)|~{3,})/;
const RAW_HTML = /^ {0,3}<(?:!--|(pre|script|style|textarea)(?=[\s>]|$))/i;
const FRONT_MATTER = /^(?:---|\+\+\+)\s*$/;

function markdownHeadings(): HeadingAt {
  /** Within code, a comment or front matter: the line that ends it. */
  let end: RegExp | undefined;
  let isFirst = true;
  let startsBlock = true;
  return (lines, index) => {
    const line = lines[index] ?? '';
    const next = lines[index + 1] ?? '';
    const [wasFirst, mayBeUnderlined] = [isFirst, startsBlock];
    [isFirst, startsBlock] = [false, true];
    if (end) {
      if (end.test(line)) end = undefined;
      return undefined;
    }
    const isFrontMatter = wasFirst && FRONT_MATTER.test(line) && next.trim() !== '';
    end = isFrontMatter ? FRONT_MATTER : endOfBlock(line);
    if (end || line.length > LONGEST) return undefined;

    const [, hashes, text = ''] = HASHES.exec(line) ?? [];
    if (hashes) return { level: hashes.length, text: text.trim().replace(/ #+$/, '') };
    const [, level, html = ''] = HTML_HEADING.exec(line) ?? [];
    if (level) return { level: Number(level), text: html.replace(/<[^<>]*>/g, '').trim() };
    startsBlock = line.trim() === '' || UNDERLINE.test(line);
    if (!mayBeUnderlined || !UNDERLINE.test(next) || NO_PARAGRAPH.test(line)) return undefined;
    return { level: next.startsWith('=') ? 1 : 2, text: line.trim() };
  };
}

/** If a line opens a block that is not Markdown, the line that closes it. */
function endOfBlock(line: string): RegExp | undefined {
  const [, indent = '', fence] = FENCE.exec(line) ?? [];
  if (fence) return new RegExp(`^\\s{0,${indent.length + 3}}${fence[0]}{${fence.length},}\\s*$`);
  const [html, tag] = RAW_HTML.exec(line) ?? [];
  if (!html) return undefined;
  const end = new RegExp(tag ? `</${tag}>` : '-->', 'i');
  return end.test(line) ? undefined : end;
}

/** A row of any one punctuation mark. */
const ADORNMENT = /^([!-/:-@[-`{-~])\1*\s*$/;

/** A title has a row under it, and perhaps over it. Each style takes the next level when first met. */
function rstHeadings(): HeadingAt {
  const styles: string[] = [];
  return (lines, index) => {
    const under = lines[index + 1]?.trimEnd() ?? '';
    if (!ADORNMENT.test(under)) return undefined;
    const line = lines[index] ?? '';
    const over = lines[index - 1]?.trimEnd() ?? '';
    const text = line.trim();
    const hasOverline = over === under;
    // Docutils takes a row that is too short as well, from four marks on.
    if (text === '' || ADORNMENT.test(line) || under.length < Math.min(text.length, 4)) {
      return undefined;
    }
    if (!hasOverline && /^\s/.test(line)) return undefined;
    // Within a paragraph a row is text. A label or an indented block may end right over a title.
    if (!hasOverline && /^(?!\.\. )\S/.test(over) && !ADORNMENT.test(over)) return undefined;
    const style = under.slice(0, 1).repeat(hasOverline ? 2 : 1);
    if (!styles.includes(style)) styles.push(style);
    return { level: styles.indexOf(style) + 1, text };
  };
}

/** Whether a line only underlines or overlines, and says nothing. */
export function isRule(line: string): boolean {
  return line.length > 2 && ADORNMENT.test(line);
}
