import type { TriggerOptions } from '@mcp-resources/postgres';
import { Command, Option } from 'commander';
import manifest from '../package.json' with { type: 'json' };
import type { TypedFlag } from './config/launch.ts';
import {
  CLIENTS,
  collect,
  collectEncoding,
  collectFolder,
  collectGlob,
  collectList,
  collectNames,
  DEFAULT_HOST,
  DEFAULT_PORT,
  POSTGRES_VARIABLE,
  parseChars,
  parseDuration,
  parseHost,
  parsePort,
  parseSize,
  parseText,
  REDIS_VARIABLE,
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

  const serveCommand = program
    .command('serve')
    .description('serve folders, files, databases and skills, over stdio or --http')
    .usage('[path | name=path...] [options]')
    .argument('[path...]', 'a folder or file, at file:///, or named ones, at file:///<name>/')
    .optionsGroup('Files:')
    .option('--include <glob>', 'serve only these files (repeatable)', collectGlob)
    .option('--exclude <glob>', 'hide these files and folders (repeatable)', collectGlob)
    .option(
      '--reveal <glob>',
      'bring back a dot name, key or ignored file (repeatable)',
      collectGlob,
    )
    .option('--dotfiles', 'also serve names that start with a dot')
    .addOption(
      new Option('--gitignore <scope>', 'whose ignore rules hold (default: repository)').choices([
        'repository',
        'folder',
      ]),
    )
    .option('--no-gitignore', 'also serve what Git ignores')
    .option('--max-file-size <size>', 'the largest file to read whole (default: 7MiB)', parseSize)
    .option(
      '--encoding <[glob=]label>',
      'how text is encoded (repeatable; default: utf-8)',
      collectEncoding,
    )
    .addOption(
      new Option('--poll [time]', 'look for changes, on a disk that tells of none')
        .preset('250ms')
        .argParser(parseDuration),
    )
    .option('--no-documents', 'do not convert PDF, Office and the like to text for the model')
    .addOption(
      new Option(
        '--html <form>',
        'how the model reads it (default: source in a Git repository)',
      ).choices(['text', 'source']),
    )
    .option('--no-cache', "keep no document's text in your cache folder")
    .optionsGroup('Databases:')
    .addOption(
      new Option(
        '--postgres [[name=]url]',
        'serve it at db://tables, or <name>://tables (repeatable)',
      )
        .preset('')
        .argParser(collect),
    )
    .option('--sqlite <[name=]file>', 'likewise; a SQLite file may also be a path', collect)
    .option('--no-query', 'no tool query_db, or query_<name>, for checked SQL')
    .option('--table <name>', 'serve only these tables and views (repeatable)', collectNames)
    .option('--hide-column <name>', 'hide users.email or *.salary (repeatable)', collectNames)
    .option('--show-column <name>', 'serve one that looks secret (repeatable)', collectNames)
    .option('--trust-view <name>', 'serve a view that reads a hidden column', collectNames)
    .option('--live', "tell of Postgres's changes; see the command triggers")
    .option('--listen-url <[name=]url>', 'a direct URL for --live, past a pooler', collect)
    .optionsGroup('Skills:')
    .option('--skills <folder>', 'serve the Agent Skills in it (repeatable)', collectFolder)
    .optionsGroup('For the model:')
    .option('--name <name>', 'what the server is called (default: after its sources)', parseText)
    .option('--instructions <text>', 'what the model should know about it', parseText)
    .option('--tools, --agent', 'tools to list, search and read (default)')
    .option('--no-agent', 'no such tools')
    .option('--max-chars <count>', 'the most text in a result (default: 30000)', parseChars)
    .optionsGroup('Server:')
    .addOption(
      new Option('--print-config [client]', 'print what to paste into a client, and serve nothing')
        .choices(CLIENTS)
        .preset('json'),
    )
    .option('--events', 'let clients poll for or stream the changes of any resource')
    .option('--timeout <time>', 'fail a request that takes longer, like 30s', parseDuration)
    .option('--log', 'write a line of JSON for each request to standard error')
    .addOption(
      new Option('--redis <url>', 'act as one server with the other replicas on this Redis').env(
        REDIS_VARIABLE,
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
    .option('--allow-unauthenticated', 'serve beyond loopback without a token')
    .option('--webhooks', "--events, also posted to a client's URL; needs a token")
    .option('--no-explorer', 'show no page at /')
    .addHelpText(
      'after',
      `\n${POSTGRES_VARIABLE} is the URL for a --postgres without one, or a run that names nothing.\nWith --http, clients must send ${TOKEN_VARIABLE} as a bearer token, if it is set.`,
    );
  const typed = recordFlags(serveCommand);
  serveCommand.action(async (paths: string[], flags: ServeFlags) => {
    if (flags.printConfig) (await import('./config/print.ts')).printConfig(paths, typed, flags);
    else await (await import('./serve.ts')).serve(paths, flags, version);
  });

  program
    .command('triggers')
    .description('print the SQL that serve --live needs, for the owner of the tables to run')
    .argument('<table...>', 'like orders, sales.customers or sales.*', collectNames)
    .option('--tenant-column <name>', 'for a server of your own that has tenants')
    .option('--undo', 'print the SQL that removes the triggers')
    .action(async (tables: string[], options: TriggerOptions) => {
      const { triggerSql } = await import('@mcp-resources/postgres');
      process.stdout.write(triggerSql(tables, options));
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

/** Gives a list that parsing fills with the flags as they were typed. */
function recordFlags(command: Command): TypedFlag[] {
  const typed: TypedFlag[] = [];
  for (const option of command.options) {
    command.on(`option:${option.name()}`, (value?: string | null) => {
      typed.push([`--${option.name()}`, value ?? undefined]);
    });
  }
  return typed;
}
