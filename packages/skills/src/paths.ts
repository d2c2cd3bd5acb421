import { ErrorCode, ResourceError } from '@mcp-resources/server';

// Inside this package a path is what follows `skill://`, decoded. The top is ''.

export const SKILL_FILE = 'SKILL.md';
export const TEMPLATE = 'skill://{+path}';

const SCHEME = 'skill://';
// A cursor is this version and a path that the caller was shown. It is only compared, never opened.
const CURSOR_VERSION = '1:';

/** Every name is encoded in full, since the first is the URI's host, where `:` and `@` mean something. */
export function uriOf(path: string): string {
  return SCHEME + path.split('/').map(encodeURIComponent).join('/');
}

export function pathOf(uri: string): string | undefined {
  try {
    return uri.startsWith(SCHEME) ? decodeURIComponent(uri.slice(SCHEME.length)) : undefined;
  } catch {
    return undefined;
  }
}

export function childOf(folder: string, name: string): string {
  return folder === '' ? name : `${folder}/${name}`;
}

export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

/** Whether a path comes after another, depth first and by name. */
export function comesAfter(path: string, other: string): boolean {
  return path.replaceAll('/', '\0') > other.replaceAll('/', '\0');
}

/** Whether something in a folder can come after a path. */
export function reachesPast(folder: string, path: string): boolean {
  return comesAfter(folder, path) || `${path}/`.startsWith(`${folder}/`);
}

export function cursorAt(path: string): string {
  return CURSOR_VERSION + path;
}

export function pathIn(cursor = CURSOR_VERSION): string {
  if (!cursor.startsWith(CURSOR_VERSION)) throw invalidParams('Invalid cursor');
  return cursor.slice(CURSOR_VERSION.length);
}

export function invalidParams(message: string): ResourceError {
  return new ResourceError(message, { code: ErrorCode.InvalidParams });
}
