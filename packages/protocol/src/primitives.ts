import * as z from 'zod';

/** A schema known only by its type, which keeps its structure out of declaration files. */
export type Schema<T> = z.ZodType<T, T>;

/**
 * An object whose unknown fields survive parsing. Its type has no index signature, so it accepts
 * values typed by an interface, and a misspelt field in a literal is a compile error.
 */
export function object<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape> {
  return z.looseObject(shape);
}

/** Only the scheme is checked, since peers do send raw spaces and accents in the rest. */
export const uri = z
  .string()
  .regex(/^[A-Za-z][A-Za-z0-9+.-]*:/, 'Invalid URI: expected a scheme, as in file:///notes.txt');

/** With no regular expression, which can run out of stack on a long text. */
function hasPairedBraces(template: string): boolean {
  const [head = '', ...rest] = template.split('{');
  const closesOnce = (part: string) =>
    part.indexOf('}') > 0 && part.indexOf('}') === part.lastIndexOf('}');
  return !head.includes('}') && rest.every(closesOnce);
}

/** Only the braces are checked: the grammar inside them is the job of a template engine. */
export const uriTemplate = z
  .string()
  .refine(hasPairedBraces, 'Invalid URI template: a brace is unmatched or an expression is empty');

/** A number from 0 to 1. */
export const fraction = z.number().min(0).max(1);
