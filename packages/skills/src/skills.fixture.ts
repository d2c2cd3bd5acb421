import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { ResourceServer } from '@mcp-resources/server';
import { connectInMemory } from '@mcp-resources/server/testing';
import { onTestFinished } from 'vitest';
import { skills } from './index.ts';

export const link = (target) => ({ target });

export const skillMd = (name, more = '', body = `How to ${name}.`) =>
  `---\nname: ${name}\ndescription: About ${name}\n${more}---\n${body}\n`;

/** A `SKILL.md` in each of these folders. */
export const skillsAt = (...paths) =>
  Object.fromEntries(paths.map((path) => [`${path}/SKILL.md`, skillMd(path.split('/').at(-1))]));

/** A folder in a scratch folder, so that `../x` makes something outside it. */
export function makeFolder(files = {}, name = 'root') {
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'mcp-skills-')));
  onTestFinished(() => rmSync(scratch, { recursive: true, force: true }));
  const root = join(scratch, name);
  mkdirSync(root);
  const at = (path) => join(root, path);
  const write = (path, content) => {
    mkdirSync(path.endsWith('/') ? at(path) : dirname(at(path)), { recursive: true });
    if (content.target) symlinkSync(content.target, at(path));
    else if (!path.endsWith('/')) writeFileSync(at(path), content);
  };
  for (const [path, content] of Object.entries(files)) write(path, content);
  return { root, at, write, remove: (path) => rmSync(at(path), { recursive: true }) };
}

export async function serveRoots(roots, options = {}, serverOptions = {}) {
  const errors = [];
  const onError = (error) => errors.push(error.message);
  const info = { name: 'test', version: '1', resourceTools: {} };
  const server = new ResourceServer({ ...info, onError, ...serverOptions });
  const module = await skills(roots, options);
  server.mount(module);
  onTestFinished(() => server.close());
  const as = (subject) => clientOf(server, subject);
  return { server, module, errors, as, ...as(undefined) };
}

export async function serve(files, options = {}, serverOptions = {}) {
  const folder = makeFolder(files);
  return { ...folder, ...(await serveRoots(folder.root, options, serverOptions)) };
}

const pathOf = ({ uri }) => uri.slice('skill://'.length);

function clientOf(server, subject) {
  const connect = () => connectInMemory(server, subject ? { auth: { subject, scopes: [] } } : {});
  const connection = connect();
  const request = (method, params) => connection.request(method, params);
  const pages = async (method, params = {}) => {
    const all = [await request(method, params)];
    while (all.at(-1).nextCursor) {
      all.push(await request(method, { ...params, cursor: all.at(-1).nextCursor }));
    }
    return all;
  };
  const items = async (method, field, params) =>
    (await pages(method, params)).flatMap((page) => page[field]);
  const get = async (path) =>
    (await request('skills/get', { uri: `skill://${path}/SKILL.md` })).skill;
  return {
    request,
    pages,
    get,
    skills: async () => (await items('skills/list', 'skills')).map(pathOf).map(dirname),
    manifest: async (path) => (await get(path)).resources.map(pathOf),
    resources: async () => (await items('resources/list', 'resources')).map(pathOf),
    read: async (path) => (await request('resources/read', { uri: `skill://${path}` })).contents[0],
    entries: async (path) =>
      (await items('resources/directory/read', 'resources', { uri: `skill://${path}` })).map(
        pathOf,
      ),
    complete: async (value) => {
      const ref = { type: 'ref/resource', uri: 'skill://{+path}' };
      const argument = { name: 'path', value };
      return (await request('completion/complete', { ref, argument })).completion.values;
    },
    tool: async (name, input) => {
      const { content } = await request('tools/call', { name, arguments: input });
      return content.map((block) => block.text ?? block.resource?.text).join('\n');
    },
    listen: (paths = []) => listen(connect(), paths),
  };
}

/** Follows the list and these paths. `heard` holds `list`, or the path, for each notification. */
async function listen(connection, paths) {
  const heard = [];
  let wake = () => {};
  const accepted = new Promise((resolve) => {
    connection.onmessage = ({ method, params }) => {
      if (method?.endsWith('acknowledged')) return resolve(params.notifications);
      if (method?.endsWith('list_changed')) heard.push('list');
      if (method?.endsWith('updated')) heard.push(pathOf(params));
      wake();
    };
  });
  const resourceSubscriptions = paths.map((path) => `skill://${path}`);
  const notifications = { resourcesListChanged: true, resourceSubscriptions };
  connection.request('subscriptions/listen', { notifications }).catch(() => {});
  return {
    accepted: ((await accepted).resourceSubscriptions ?? []).map((uri) => pathOf({ uri })),
    heard,
    /** Waits for all of these, and forgets what was heard. */
    async hears(...wanted) {
      while (!wanted.every((one) => heard.includes(one))) {
        await new Promise((resolve) => {
          wake = resolve;
        });
      }
      return [...new Set(heard.splice(0))].sort();
    },
  };
}
