import { isObject, type JsonObject } from './json.ts';
import { everySchema } from './references.ts';

const TOKEN = /\\[pPu]\{[^}]*\}|\\.|\[(?:\\.|[^\]\\])*\]|\{\d+(?:,\d*)?\}|[{}\]]/gsu;
const IN_CLASS = /(?<!^\[\^?)-(?=\\[dsw])|\\[dsw]-|\\./gisu;

/**
 * Rewrites a schema's patterns for the `u` flag, under which validators, ours and the clients', refuse
 * much that other engines take, such as `\-`. Gives those that still do not compile.
 */
export function mendPatterns(schema: JsonObject): string[] {
  const broken: string[] = [];
  const mend = (pattern: string): string => {
    if (compiles(pattern)) return pattern;
    const strict = pattern.replace(TOKEN, strictToken);
    if (compiles(strict)) return strict;
    broken.push(pattern);
    return pattern;
  };
  for (const node of everySchema(schema)) {
    if (typeof node.pattern === 'string') node.pattern = mend(node.pattern);
    if (!isObject(node.patternProperties)) continue;
    const entries = Object.entries(node.patternProperties);
    node.patternProperties = Object.fromEntries(entries.map(([key, each]) => [mend(key), each]));
  }
  return broken;
}

function strictToken(token: string): string {
  if (token.length === 1) return `\\${token}`;
  if (!token.startsWith('[')) return strictEscape(token);
  // Beside `\w`, a dash is no range.
  return token.replace(IN_CLASS, (part) =>
    /^(?:\\[dsw])?-$/i.test(part) ? `${part.slice(0, -1)}\\-` : strictEscape(part),
  );
}

/** An escaped letter is left to fail, since `\A` or `\z` means something in other engines. */
function strictEscape(token: string): string {
  if (!/^\\[ -~]$/.test(token) || /[a-z\d]/i.test(token) || compiles(token)) return token;
  return `\\x${token.charCodeAt(1).toString(16)}`;
}

function compiles(pattern: string): boolean {
  try {
    return Boolean(new RegExp(pattern, 'u'));
  } catch {
    return false;
  }
}
