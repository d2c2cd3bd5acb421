#!/usr/bin/env node
import { CommanderError } from 'commander';
import { ExitCode, isMisuse, say } from './messages.ts';
import { createProgram } from './program.ts';

try {
  await createProgram().parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    // Commander has said why already, or has shown the help or version that was asked for.
    if (error.exitCode !== 0) process.exitCode = ExitCode.Usage;
  } else {
    say(`error: ${error instanceof Error ? error.message : error}`);
    process.exitCode = isMisuse(error) ? ExitCode.Usage : ExitCode.Failure;
  }
}
