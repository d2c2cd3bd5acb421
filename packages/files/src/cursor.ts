import { ErrorCode, ResourceError } from '@mcp-resources/server';

// A cursor is this version and the path of a file that was shown. It is only compared, never opened.
const VERSION = '1:';

export function cursorAt(path: string): string {
  return VERSION + path;
}

export function pathIn(cursor: string | undefined): string | undefined {
  if (cursor !== undefined && !cursor.startsWith(VERSION)) {
    throw new ResourceError('Invalid cursor', { code: ErrorCode.InvalidParams });
  }
  return cursor?.slice(VERSION.length);
}
