import { UriTemplate, UriTemplateError } from '@mcp-resources/uri-template';
import { UsageError } from './messages.ts';

/** The values that a URI gives a template, as JSON. */
export function match(source: string, uri: string): string {
  const values = withTemplate(source, (template) => template.match(uri));
  if (!values) throw new Error(`${uri} does not match ${source}`);
  return JSON.stringify(values);
}

/** The URI for assignments like `id=7`, `tag=a tag=b` and `filter[size]=9`. */
export function expand(source: string, assignments: readonly string[]): string {
  return withTemplate(source, (template) => {
    const names = template.variables.map(({ name }) => name);
    const values = parseAssignments(assignments);
    const stray = [...values.keys()].find((name) => !names.includes(name));
    if (stray !== undefined) {
      throw new UsageError(
        `The template has no variable "${stray}". It has: ${names.join(', ') || 'none'}`,
      );
    }
    return template.expand(Object.fromEntries(values));
  });
}

type Value = string | string[] | Map<string, string>;

function parseAssignments(assignments: readonly string[]): Map<string, Value> {
  const values = new Map<string, Value>();
  for (const assignment of assignments) {
    const [, name, key, value] = /^([^=[]+)(?:\[([^\]]*)\])?=(.*)$/s.exec(assignment) ?? [];
    if (name === undefined || value === undefined) {
      throw new UsageError(`"${assignment}" is not of the form name=value`);
    }
    const earlier = values.get(name);
    if (key && earlier instanceof Map && earlier.has(key)) {
      throw new UsageError(`${name}[${key}] is given twice`);
    }
    if (key && (earlier === undefined || earlier instanceof Map)) {
      values.set(name, (earlier ?? new Map()).set(key, value));
    } else if (!key && !(earlier instanceof Map)) {
      values.set(name, earlier === undefined ? value : [earlier, value].flat());
    } else {
      throw new UsageError(`${name} cannot be given both with a [key] and without one`);
    }
  }
  return values;
}

function withTemplate<Result>(source: string, use: (template: UriTemplate) => Result): Result {
  try {
    return use(new UriTemplate(source));
  } catch (error) {
    throw error instanceof UriTemplateError ? new UsageError(error.message) : error;
  }
}
