const ABSENT = new Set(['ENOENT', 'ENOTDIR', 'ELOOP', 'ENAMETOOLONG', 'ENXIO']);
const DENIED = new Set(['EACCES', 'EPERM']);

/** Whether the file system said that nothing is there. */
export function isAbsent(error: unknown): boolean {
  return ABSENT.has(codeOf(error));
}

/** Whether the file system said that this process may not look. */
export function isDenied(error: unknown): boolean {
  return DENIED.has(codeOf(error));
}

/** For `catch`: what is gone or out of reach is left out, but a failing disk must not pass for that. */
export function skipUnreachable(error: unknown): undefined {
  if (isAbsent(error) || isDenied(error)) return undefined;
  throw error;
}

export function codeOf(error: unknown): string {
  return (error as NodeJS.ErrnoException | undefined)?.code ?? '';
}
