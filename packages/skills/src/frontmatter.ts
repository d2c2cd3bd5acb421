import { isUtf8 } from 'node:buffer';
import { parse } from 'yaml';
import { z } from 'zod';
import { Broken } from './problems.ts';

export type Frontmatter = z.infer<typeof FIELDS>;

const MOST_CHARACTERS = 32_768;
/** The official client reads no deeper. */
const MOST_DEPTH = 32;

function text(most: number) {
  const error = `must be text of 1 to ${most} characters`;
  return z
    .string({ error })
    .refine((value) => value.trim() !== '' && [...value].length <= most, { error });
}

// The official client refuses a whole list for one skill that breaks these rules of the format.
const FIELDS = z.looseObject({
  name: text(64).regex(/^[a-z\d]+(?:-[a-z\d]+)*$/, {
    error: 'may hold only a-z, 0-9 and single hyphens between them',
  }),
  description: text(1024),
  compatibility: text(500).optional(),
  metadata: z
    .record(z.string(), z.string({ error: 'must be text, so put it in quotes' }), {
      error: 'must map names to text',
    })
    .optional(),
});

/** The fields at the top of a `SKILL.md`, as they were written. Throws `Broken`. */
export function parseFrontmatter(bytes: Uint8Array): Frontmatter {
  if (!isUtf8(bytes)) throw new Broken('SKILL.md is not saved as UTF-8');
  const source = new TextDecoder().decode(bytes).replaceAll('\r\n', '\n');
  if (!source.startsWith('---\n')) {
    throw new Broken('SKILL.md has no frontmatter. Its first line must be --- and nothing else');
  }
  const end = source.search(/\n---[ \t]*(?:\n|$)/);
  if (end < 0) throw new Broken('its frontmatter has no closing line of ---');
  checkLength(end);

  // With the opening line, so that the line numbers in errors are the file's.
  const fields = parseYaml(source.slice(0, end + 1));
  checkJson(fields, 0);
  checkLength(JSON.stringify(fields).length);
  const [issue] = FIELDS.safeParse(fields).error?.issues ?? [];
  if (!issue) return fields as Frontmatter;
  throw new Broken(
    issue.path.length === 0
      ? 'its frontmatter must have a name and a description'
      : `in its frontmatter, ${issue.path.join('.')} ${issue.message}`,
  );
}

/** YAML 1.2's core schema has only JSON's types, so a date stays the text that it was. */
function parseYaml(source: string): unknown {
  try {
    return parse(source, { schema: 'core', resolveKnownTags: false, logLevel: 'error' });
  } catch (error) {
    const [reason] = (error as Error).message.split(/:?\n/, 1);
    throw new Broken(`its frontmatter is not valid YAML: ${reason}`);
  }
}

function checkLength(length: number): void {
  if (length <= MOST_CHARACTERS) return;
  throw new Broken(`its frontmatter has more than ${MOST_CHARACTERS} characters`);
}

/** Refuses what would not reach a client unchanged. */
function checkJson(value: unknown, depth: number): void {
  if (typeof value === 'number' && !Number.isFinite(value)) {
    throw new Broken(`its frontmatter holds ${value}, which JSON cannot. Put it in quotes`);
  }
  if (typeof value !== 'object' || value === null) return;
  if (depth === MOST_DEPTH) throw new Broken(`its frontmatter nests more than ${depth} deep`);
  if (Object.hasOwn(value, '__proto__')) throw new Broken('its frontmatter has a key __proto__');
  for (const item of Object.values(value)) checkJson(item, depth + 1);
}
