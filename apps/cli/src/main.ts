#!/usr/bin/env node
import { CommanderError } from 'commander';
import { ExitCode, isMisuse, messageOf, say } from './messages.ts';
import { createProgram } from './program.ts';

function fail(error: unknown): void {
  say(`error: ${messageOf(error)}`);
  process.exitCode = isMisuse(error) ? ExitCode.Usage : ExitCode.Failure;
}

// A reader that has left, as `head` does, is no failure. Nor is a log that nobody takes.
process.stdout.on('error', (error) => error.code === 'EPIPE' || fail(error));
process.stderr.on('error', () => {});

try {
  await createProgram().parseAsync();
} catch (error) {
  if (!(error instanceof CommanderError)) fail(error);
  // Commander has said why already, or has shown the help or version that was asked for.
  else if (error.exitCode !== 0) process.exitCode = ExitCode.Usage;
}
