/** Rejects, with what to do about it, if files cannot be searched on this machine. */
export async function checkSearch(): Promise<void> {
  await (await import('./ripgrep.ts')).locateRipgrep();
}
