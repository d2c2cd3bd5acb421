import { readdirSync, realpathSync } from 'node:fs';
import { realpath } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { isAbsent, isDenied, skipUnreachable } from './faults.ts';

/** A path with no link in it, spelt as on disk. Throws if nothing is there. */
export function realPathOfSync(hostPath: string): string {
  try {
    return realpathSync.native(hostPath);
  } catch (error) {
    return resolveByStep(hostPath, error);
  }
}

export function realPathOf(hostPath: string): Promise<string> {
  return realpath(hostPath).catch((error) => resolveByStep(hostPath, error));
}

/** Some drives on Windows, such as RAM disks and mounted cloud storage, lack the system's own call. */
function resolveByStep(hostPath: string, nativeError: unknown): string {
  if (isAbsent(nativeError) || isDenied(nativeError)) throw nativeError;
  return spelledAsOnDisk(realpathSync(hostPath));
}

/** Node's own resolver keeps another letter case or a short name, and either would slip past a rule. */
function spelledAsOnDisk(hostPath: string): string {
  if (dirname(hostPath) === hostPath) return hostPath;
  const [folder, typed] = [spelledAsOnDisk(dirname(hostPath)), basename(hostPath)];
  const names = namesIn(folder) ?? [typed];
  const name = names.includes(typed)
    ? typed
    : names.find((other) => other.toLowerCase() === typed.toLowerCase());
  if (name !== undefined) return join(folder, name);
  throw Object.assign(new Error(`Nothing is named ${hostPath}`), { code: 'ENOENT' });
}

function namesIn(folder: string): string[] | undefined {
  try {
    return readdirSync(folder);
  } catch (error) {
    return skipUnreachable(error);
  }
}
