// Makes `npm install git+<this repository>` give the command. Npm runs this in a clone and then packs
// the root's `files` alone, so the command is bundled there with all that it depends on.
import { execSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

const { npm_config_user_agent: installer, ...inherited } = process.env;

if (installer?.startsWith('npm/')) {
  const { packageManager } = JSON.parse(readFileSync('package.json', 'utf8'));
  // `CI` lets pnpm replace the `node_modules` that npm has just made, without asking.
  const env = { ...inherited, CI: 'true', npm_config_global: 'false' };
  const pnpm = (args) =>
    execSync(`npm exec --yes -- ${packageManager} ${args}`, { env, stdio: 'inherit' });
  pnpm('install --frozen-lockfile --filter . --filter mcp-resources...');
  // Type declarations would take most of the time, and a command needs none.
  pnpm('--filter mcp-resources... run build --no-dts');

  const { build } = await import('tsup');
  await build({
    entry: {
      main: 'apps/cli/dist/main.js',
      'document-worker': 'packages/documents/dist/document-worker.js',
    },
    format: 'esm',
    target: 'node20',
    // A binary cannot be bundled. Npm installs the one for this platform, as the root depends on it.
    // `pg` mentions `pg-native`, but loads it only for those who ask.
    external: [/-wasm$/, '@vscode/ripgrep', 'libpg-query', 'libsql', 'pg-native'],
    clean: true,
    removeNodeProtocol: false,
    // The CommonJS dependencies load Node's own modules with `require`.
    banner: {
      js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
    },
  });
}
