import nativePath, { type PlatformPath } from 'node:path';

// Inside this package a path is relative to the root, with `/` on every platform. The root is ''.

const DOT_SEGMENT = /(?:^|\\)\.\.?(?:\\|$)/;
// Windows reads these as separators, drives, streams, wildcards or devices, and drops a last dot or space.
const WINDOWS_TRAP =
  /[\\:*?"<>|]|[. ]$|^(?:con|conin\$|conout\$|prn|aux|nul|(?:com|lpt)[\d¹²³]) *(?:\.|$)/i;

/** Whether the platform takes this as the name of one entry in a folder, and as nothing more. */
export function isPlainName(name: string, platform: PlatformPath = nativePath): boolean {
  if (name === '' || name.includes('\0') || DOT_SEGMENT.test(name)) return false;
  return platform.sep === '/' || !WINDOWS_TRAP.test(name);
}

/** The names along a client's path, which may end in `/`; `undefined` unless all are plain. */
export function namesOf(path: string, platform: PlatformPath = nativePath): string[] | undefined {
  const names = path.split('/');
  if (names.at(-1) === '') names.pop();
  return names.every((name) => isPlainName(name, platform)) ? names : undefined;
}

/** The host's path as one of ours, or `undefined` if it is outside the root. */
export function pathWithin(
  root: string,
  hostPath: string,
  platform: PlatformPath = nativePath,
): string | undefined {
  const relative = platform.relative(root, hostPath);
  const names = relative.split(platform.sep);
  return names[0] === '..' || platform.isAbsolute(relative) ? undefined : names.join('/');
}

export function childOf(folder: string, name: string): string {
  return folder === '' ? name : `${folder}/${name}`;
}

export function parentOf(path: string): string {
  return path.slice(0, Math.max(path.lastIndexOf('/'), 0));
}

export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

/** Whether this path, or one inside it, can start with `start`. */
export function leadsTo(path: string, start: string): boolean {
  const [composed, wanted] = [path.normalize(), start.normalize()];
  return composed.startsWith(wanted) || wanted.startsWith(`${composed}/`);
}
