import { isUtf8 } from 'node:buffer';
import { type Document, isMap, isNode, isScalar, type Node, parseDocument, visit } from 'yaml';
import { z } from 'zod';

export type Frontmatter = Readonly<Record<string, unknown>>;

/** What the top of a `SKILL.md` holds. */
export interface Header {
  /** Absent if its fields cannot be made out. */
  readonly frontmatter?: Frontmatter;
  /** Why clients of the extension would refuse it. */
  readonly fault?: string;
  /** Whether YAML took the end of the description for a comment. */
  readonly isCutShort?: boolean;
}

export const MOST_NAME = 64;
export const MOST_DESCRIPTION = 1024;
const MOST_CHARACTERS = 32_768;
/** The official client reads no deeper. */
const MOST_DEPTH = 32;
const TOO_LONG = `its frontmatter has more than ${MOST_CHARACTERS} characters`;

/** The fields that people write as prose, with no thought of YAML, and their indented lines. */
const PROSE = /^(description|argument-hint|when[_-]to[_-]use):[ \t]+(\S.*(?:\n+[ \t]+.*)*)/gm;

function text(most: number) {
  const error = `must be text of 1 to ${most} characters`;
  return z
    .string({ error })
    .refine((value) => value.trim() !== '' && [...value].length <= most, { error });
}

// The official client refuses a whole list for one skill that breaks these rules of the format.
const FIELDS = z.looseObject({
  name: text(MOST_NAME).regex(/^[a-z\d]+(?:-[a-z\d]+)*$/, {
    error: 'may hold only a-z, 0-9 and single hyphens between them',
  }),
  description: text(MOST_DESCRIPTION),
  compatibility: text(500).optional(),
  metadata: z
    .record(z.string(), z.string({ error: 'must be text, so put it in quotes' }), {
      error: 'must map names to text',
    })
    .optional(),
});

export function readHeader(bytes: Uint8Array): Header {
  if (!isUtf8(bytes)) return { fault: 'SKILL.md is not saved as UTF-8' };
  const whole = new TextDecoder().decode(bytes).replaceAll('\r\n', '\n');
  if (whole.startsWith('---\n')) return headerOf(whole);
  const tidied = whole.replaceAll('\r', '\n').replace(/^\s*---[ \t]*\n/, '---\n');
  if (!tidied.startsWith('---\n')) return { fault: 'SKILL.md has no frontmatter' };
  const fault = 'its first line must be --- and nothing else, and end in LF or CRLF';
  return { frontmatter: headerOf(tidied).frontmatter, fault };
}

function headerOf(whole: string): Header {
  const end = whole.search(/\n---[ \t]*(?:\n|$)/);
  if (end < 0) return { fault: 'its frontmatter has no closing line of ---' };
  if (end > MOST_CHARACTERS) return { fault: TOO_LONG };

  // With the opening line, so that the line numbers in errors are the file's.
  const source = whole.slice(0, end + 1);
  const document = parseYaml(source);
  const [error] = document.errors;
  if (error) {
    const { frontmatter } = fieldsOf(parseYaml(withProseQuoted(source)));
    const reason = frontmatter
      ? `the value at line ${error.linePos?.[0].line} needs quotes around it`
      : error.message.split(/:?\n/, 1);
    return { frontmatter, fault: `its frontmatter is not valid YAML: ${reason}` };
  }
  const { frontmatter, fault } = fieldsOf(document);
  const description = document.get('description', true);
  return {
    frontmatter,
    fault: fault ?? formatFault(frontmatter) ?? syntaxFault(document, source),
    isCutShort:
      isScalar(description) && description.type === 'PLAIN' && isCommented(description, source),
  };
}

/** YAML 1.2's core schema has only JSON's types, so a date stays the text that it was. */
function parseYaml(source: string): Document {
  return parseDocument(source, { schema: 'core', resolveKnownTags: false, logLevel: 'error' });
}

/** Reads `description: Use when: …` as it was meant. No other field is guessed at, as `allow` may rest on it. */
function withProseQuoted(source: string): string {
  return source.replace(PROSE, (field, key, value: string) =>
    parseYaml(field).errors.length === 0
      ? field
      : `${key}: ${JSON.stringify(value.trim().replace(/\s*\n\s*/g, ' '))}`,
  );
}

function fieldsOf(document: Document): Header {
  if (document.errors.length > 0 || !isMap(document.contents)) {
    return { fault: 'its frontmatter must have a name and a description' };
  }
  try {
    const frontmatter = document.toJS();
    checkJson(frontmatter, 0);
    return JSON.stringify(frontmatter).length > MOST_CHARACTERS
      ? { fault: TOO_LONG }
      : { frontmatter };
  } catch (error) {
    return { fault: `its frontmatter cannot be sent: ${(error as Error).message}` };
  }
}

/** Throws for what would not reach a client unchanged. */
function checkJson(value: unknown, depth: number): void {
  if (typeof value === 'number' && !Number.isFinite(value)) {
    throw new Error(`it holds ${value}, which JSON cannot. Put it in quotes`);
  }
  if (typeof value !== 'object' || value === null) return;
  if (depth === MOST_DEPTH) throw new Error(`it nests more than ${depth} deep`);
  if (Object.hasOwn(value, '__proto__')) throw new Error('it has a key __proto__');
  for (const item of Object.values(value)) checkJson(item, depth + 1);
}

function formatFault(frontmatter: Frontmatter | undefined): string | undefined {
  const [issue] = FIELDS.safeParse(frontmatter).error?.issues ?? [];
  return issue && `in its frontmatter, ${issue.path.join('.')} ${issue.message}`;
}

/** The official client parses a `SKILL.md` again when it loads one, and knows only a part of YAML. */
function syntaxFault(document: Document, source: string): string | undefined {
  let fault: string | undefined;
  visit(document, {
    Node(role, node) {
      const what = unsupported(node, role === 'key', node === document.contents, source);
      if (!what) return undefined;
      const line = source.slice(0, node.range?.[0]).split('\n').length;
      fault = `the official client cannot read ${what}, as in line ${line} of SKILL.md`;
      return visit.BREAK;
    },
  });
  return fault;
}

function unsupported(
  node: Node,
  isKey: boolean,
  isTop: boolean,
  source: string,
): string | undefined {
  const [start = 0, end = 0] = node.range ?? [];
  const written = source.slice(start, end);
  if (node.anchor || node.tag || written.startsWith('*')) return 'an anchor, an alias or a tag';
  if (isKey && !(isScalar(node) && typeof node.value === 'string')) return 'a key that is not text';
  if (isKey && /(?:^|\n) *\? +$/.test(source.slice(0, start))) return 'a key after "?"';
  if (isScalar(node)) {
    if (/^["'].*\n/.test(written)) return 'quotes that close on a later line';
    return /^[|>][+-]?\d/.test(written) ? 'a digit after | or >' : undefined;
  }
  if (!('flow' in node && node.flow)) return undefined;
  if (written.includes('\n')) return 'brackets that close on a later line';
  if (!isMap(node)) return undefined;
  const isPlainMap = written.startsWith('{') && node.items.every(({ value }) => isWritten(value));
  return isTop || !isPlainMap ? 'these brackets without quotes around them' : undefined;
}

function isCommented({ range }: Node, source: string): boolean {
  return /^[ \t]+#/.test(source.slice(range?.[1]));
}

function isWritten(value: unknown): boolean {
  return isNode(value) && value.range?.[0] !== value.range?.[1];
}
