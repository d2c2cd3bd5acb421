import { describe, expect, test } from 'vitest';
import { link, NOT_FOUND } from './folder.fixture.ts';
import { serveTools } from './tools.fixture.ts';

/** Serves files that all hold one word, and checks that list, read and search agree on which are there. */
async function shownOf(paths, options = {}, more = {}) {
  const files = Object.fromEntries(paths.map((path) => [path, 'needle']));
  const { names, read, call } = serveTools({ ...files, ...more }, options);
  const shown = (await names()).filter((name) => !(name in more));
  const found = JSON.stringify(await call('search_resources', { query: 'needle' }));
  for (const path of paths) {
    expect(found.includes(`file:///${path}:`), path).toBe(shown.includes(path));
    if (shown.includes(path)) expect((await read(path)).uri).toContain(path);
    else await expect(read(path), path).rejects.toMatchObject(NOT_FOUND);
  }
  return shown;
}

describe.each([[{}], [{ dotfiles: true, gitignore: false }]])('with %j', (options) => {
  test('keys and credential files are hidden', async () => {
    const paths =
      `id_rsa id_ed25519_work id_rsa.bak tls/server.key tls/SERVER.PEM a.p12 prod.env .env
      .env.production .env.local service-account.json gcp/my_serviceAccountKey.json credentials
      client_secret_1.json secrets.yml terraform.tfstate terraform.tfstate.backup .npmrc .ssh/config
      .aws/sso/cache.json .env-production .env_prod .envrc.local prod.env.local`.split(/\s+/);
    expect(await shownOf(paths, options, { alias: link('id_rsa') })).toEqual([]);
  });

  test('files that only mention keys are not', async () => {
    const paths = `credentials/index.ts credentials.md env.ts id_rsa.md id_rsa.pub key.ts keys.json
      my.env/a secrets.py server.key.md service-account.yaml`.split(/\s+/);
    expect(await shownOf(paths, options)).toEqual(paths);
  });
});

test('dotfiles shows the pattern for an environment file', async () => {
  const paths = ['.env-example', '.env.example', '.env.local.sample', '.environment'];
  expect(await shownOf(paths, { dotfiles: true })).toEqual(paths);
});

test('a key is found neither by its name nor through a link', async () => {
  const { call, read } = serveTools({ id_rsa: 'needle', alias: link('id_rsa') });
  expect(JSON.stringify(await call('search_resources', { query: 'id_' }))).not.toContain('id_rsa');
  await expect(read('alias')).rejects.toMatchObject(NOT_FOUND);
});

describe('reveal', () => {
  const paths = `.git/config .github/.env .github/ci/a.yml .github/ci/b.md .github/deploy.key
    .github/local.json dist/.cache dist/a.log dist/b.pem dist/js/c.js test/a.pem test/deep/b.pem`;
  const github = ['.github/ci/a.yml', '.github/ci/b.md'];

  test.each([
    [{ reveal: ['.github'] }, github],
    [{ reveal: ['.github/**'] }, [...github, '.github/local.json']],
    [{ reveal: ['.github/ci/*.yml'] }, ['.github/ci/a.yml']],
    [{ reveal: ['.github', '.env'] }, ['.github/.env', ...github]],
    [{ reveal: ['.github'], exclude: ['*.md'] }, ['.github/ci/a.yml']],
    [{ reveal: ['.github'], include: ['*.md'] }, ['.github/ci/b.md']],
    [{ reveal: ['test/*.pem'] }, ['test/a.pem']],
    [{ reveal: ['test/*'] }, []],
    [{ reveal: ['*.pem'] }, ['test/a.pem', 'test/deep/b.pem']],
    [{ reveal: ['dist'] }, ['dist/a.log', 'dist/js/c.js']],
    [{ reveal: ['dist/**/*.js'] }, ['dist/js/c.js']],
    [{ reveal: ['.git', '.git/config'] }, []],
  ])('%j shows %j', async (options, expected) => {
    const rules = { '.gitignore': 'dist/\n*.log\nlocal.json' };
    expect(await shownOf(paths.split(/\s+/), options, rules)).toEqual(expected);
  });
});

test.each([
  {},
  { mode: 'files' },
  { mode: 'ranked' },
  { regex: true },
  { glob: '*.{key,json,pdf}' },
])('what is hidden changes nothing in a search with %j', async (input) => {
  const shown = { '../.git/HEAD': '', '../.gitignore': 'local*', 'a.json': 'the needle', b: 'hay' };
  const hidden = ['id_rsa', 'tls/needle.key', 'local.json', 'local.pdf', '.github/.env'];
  const more = Object.fromEntries(hidden.map((path) => [path, 'needle needle\nhay']));
  const [alone, among] = await Promise.all(
    [shown, { ...shown, ...more }].map((files) =>
      serveTools(files, { reveal: ['.github'] }).call('search_resources', {
        query: 'needle',
        ...input,
      }),
    ),
  );
  expect(alone[0].text).toContain('file:///a.json');
  expect(among).toEqual(alone);
});
