import { execFileSync } from 'node:child_process';
import { devNull } from 'node:os';

const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: '1' };
const AUTHOR = ['-c', 'user.name=test', '-c', 'user.email=test@example.com'];

/** Runs Git in a folder, with none of this machine's settings. */
export const gitIn =
  (cwd, more = {}) =>
  (...args) =>
    execFileSync('git', [...AUTHOR, ...args], {
      cwd,
      env: { ...env, ...more },
      encoding: 'utf8',
      stdio: 'pipe',
    });
