import { Command, Option } from 'commander';
import manifest from '../package.json' with { type: 'json' };
import {
  collectGlob,
  collectList,
  DEFAULT_HOST,
  DEFAULT_PORT,
  parseHost,
  parsePort,
  parseSize,
  refusePort,
  type ServeFlags,
  TOKEN_VARIABLE,
} from './flags.ts';
import { say } from './messages.ts';

/** The commands and their flags. Each loads its code only when it runs. */
export function createProgram(): Command {
  const { name, description, version } = manifest;
  const program = new Command(name)
    .description(description)
    .version(version)
    .exitOverride()
    .configureOutput({ outputError: say });

  program
    .command('serve')
    .description('serve a folder at file:///{+path}, over stdio or --http')
    .usage('<folder> [options]')
    .argument('<folder>', 'the folder to serve')
    .optionsGroup('Files:')
    .option('--include <glob>', 'serve only these files (repeatable)', collectGlob)
    .option('--exclude <glob>', 'hide these files and folders (repeatable)', collectGlob)
    .option('--dotfiles', 'also serve names that start with a dot')
    .addOption(
      new Option(
        '--gitignore <scope>',
        'also hide what the repository around the folder ignores',
      ).choices(['repository']),
    )
    .option('--no-gitignore', 'also serve what .gitignore files ignore')
    .option('--max-file-size <size>', 'the largest file to read (default: 7MiB)', parseSize)
    .option('--encoding <label>', 'the encoding of text files (default: utf-8)')
    .optionsGroup('Server:')
    .option('--tools', 'add the tools list_resources and read_resource')
    .addOption(
      new Option('--redis <url>', 'act as one server with the other replicas on this Redis').env(
        'MCP_RESOURCES_REDIS_URL',
      ),
    )
    .optionsGroup('Network:')
    .addOption(
      new Option('--http [port]', 'serve HTTP and WebSocket instead of stdio')
        .preset(String(DEFAULT_PORT))
        .argParser(parsePort),
    )
    .addOption(new Option('--port <port>').hideHelp().argParser(refusePort))
    .option('--host <address>', `the address to listen on (default: ${DEFAULT_HOST})`, parseHost)
    .option('--allowed-host <name>', 'a name that clients reach it by (repeatable)', collectList)
    .option('--allowed-origin <origin>', 'a web origin that may call (repeatable)', collectList)
    .option('--allow-unauthenticated', 'listen beyond loopback without a token')
    .addHelpText(
      'after',
      `\nWith --http, clients must send ${TOKEN_VARIABLE} as a bearer token, if it is set.`,
    )
    .action(async (folder: string, flags: ServeFlags) => {
      const { serve } = await import('./serve.ts');
      await serve(folder, flags, { name, version });
    });

  program
    .command('match')
    .description('print the values that a URI gives a template, as JSON')
    .argument('<template>', 'an RFC 6570 template, like db://orders/{id}')
    .argument('<uri>', 'the URI to match')
    .action(async (template: string, uri: string) => {
      const { match } = await import('./templates.ts');
      console.log(match(template, uri));
    });

  program
    .command('expand')
    .description('print the URI that values give a template')
    .argument('<template>', 'an RFC 6570 template, like db://orders/{id}')
    .argument('[name=value...]', 'repeat a name for a list; write name[key]=value for a map')
    .action(async (template: string, assignments: string[]) => {
      const { expand } = await import('./templates.ts');
      console.log(expand(template, assignments));
    });

  return program;
}
