import type { CLIENTS } from '../flags.ts';
import { quote } from '../paths.ts';
import type { Launch, Remote } from './launch.ts';

/** The settings of one kind of client. */
interface Form {
  /** Where they go. */
  readonly place: string;
  /** How a variable that is not printed gets its value. */
  supply(secret: string): string;
  write(name: string, server: Launch | Remote): string;
}

const json = (value: unknown) => JSON.stringify(value, null, 2);
const placeholder = (secret: string) => `<${secret}>`;

export const FORMS: Record<(typeof CLIENTS)[number], Form> = {
  json: {
    place:
      "Add this to the client's settings, such as claude_desktop_config.json or .cursor/mcp.json.",
    supply: (secret) => `Write the value in place of ${placeholder(secret)}.`,
    write: (name, server) => json({ mcpServers: { [name]: entryOf(server, placeholder) } }),
  },

  vscode: {
    place: 'Add this to .vscode/mcp.json.',
    supply: (secret) => `VS Code will ask for ${secret}.`,
    write(name, server) {
      const id = (secret: string) => `${name}-${secret}`;
      const entry = { type: 'stdio', ...entryOf(server, (secret) => `\${input:${id(secret)}}`) };
      const inputs = server.secrets.map((secret) => ({
        type: 'promptString',
        id: id(secret),
        description: `${secret} for ${name}`,
        password: true,
      }));
      return json({ servers: { [name]: entry }, inputs: unlessEmpty(inputs) });
    },
  },

  'claude-code': {
    place: 'Run this in a terminal.',
    supply: (secret) => `Export ${secret} before you start Claude Code.`,
    write(name, server) {
      const entry = entryOf(server, (secret) => `\${${secret}}`);
      const env = Object.entries(entry.env ?? {}).flatMap((pair) => ['--env', pair.join('=')]);
      const header = Object.entries(entry.headers ?? {}).flatMap((pair) => [
        '--header',
        pair.join(': '),
      ]);
      // Both flags take many values, so neither may stand just before the name.
      const words =
        'url' in server
          ? [...header, '--transport', 'http', name, server.url]
          : [...env, '--transport', 'stdio', name, '--', server.command, ...server.args];
      // Variables are expanded in a project's .mcp.json.
      const scope = server.secrets.length > 0 ? ['--scope', 'project'] : [];
      return `claude mcp add ${[...scope, ...words].map(quote).join(' ')}`;
    },
  },

  codex: {
    place: 'Add this to ~/.codex/config.toml.',
    supply: (secret) => `Export ${secret} before you start Codex.`,
    write(name, server) {
      const fields =
        'url' in server
          ? { url: server.url, bearer_token_env_var: server.secrets[0] }
          : {
              command: server.command,
              args: server.args,
              env_vars: unlessEmpty(server.secrets),
              ...Object.fromEntries(
                Object.entries(server.env).map(([key, value]) => [`env.${key}`, value]),
              ),
            };
      // JSON's strings, and its arrays of them, are TOML's too.
      const lines = Object.entries(fields).flatMap(([key, value]) =>
        value === undefined ? [] : `${key} = ${JSON.stringify(value)}`,
      );
      return [`[mcp_servers.${name}]`, ...lines].join('\n');
    },
  },
};

/** A server as the JSON of most clients has it. `refer` gives what stands for a secret. */
function entryOf(server: Launch | Remote, refer: (secret: string) => string) {
  if ('url' in server) {
    const [token] = server.secrets;
    const headers = token === undefined ? undefined : { Authorization: `Bearer ${refer(token)}` };
    return { type: 'http', url: server.url, headers };
  }
  const { command, args, secrets } = server;
  const env = { ...server.env, ...Object.fromEntries(secrets.map((name) => [name, refer(name)])) };
  return { command, args, env: unlessEmpty(env) };
}

function unlessEmpty<Value extends object>(value: Value): Value | undefined {
  return Object.keys(value).length > 0 ? value : undefined;
}
