import { appendFileSync, cpSync, renameSync, rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { link, makeFolder, serveDefinition } from './folder.fixture.ts';
import { directory } from './index.ts';
import { LIST, listen, until } from './listener.fixture.ts';

// Any of these may be a file, a folder or a link, by turns.
const under = (folders) => folders.flatMap((folder) => [`${folder}/a`, `${folder}/b`]);
const TOP = ['a', 'b'];
const PATHS = [...TOP, ...under(TOP), ...under(under(TOP))];

const path = fc.constantFrom(...PATHS);
const step = fc.record({
  action: fc.constantFrom('write', 'write', 'folder', 'remove', 'rename', 'restore', 'link'),
  path: fc.oneof({ weight: 15, arbitrary: path }, { weight: 1, arbitrary: fc.constant('') }),
  other: path,
  // The pauses are part of the input: none, within a burst, and past its end.
  pauseMs: fc.constantFrom(0, 0, 0, 1, 5, 30),
});

function actionsOn({ at, write }) {
  let version = 0;
  const remove = (path) => rmSync(at(path), { recursive: true, force: true });
  return {
    write: (path) => write(path, `version ${version++}`),
    folder: (path) => write(`${path}/`, ''),
    link: (path, other) => write(path, link(at(other))),
    rename: (path, other) => renameSync(at(path), at(other)),
    remove,
    restore: (path) => {
      remove('../saved');
      cpSync(at(path), at('../saved'), { recursive: true });
      remove(path);
      cpSync(at('../saved'), at(path), { recursive: true });
    },
  };
}

/** A client that reads again whenever it is told to, and only then, must end up with the truth. */
async function followsTheDisk(steps, options) {
  const folder = makeFolder({ 'a/a/a': '', 'a/a/b': '', 'a/b': '', 'b/a/a': '' });
  const { server, read, names, errors } = serveDefinition(directory(folder.root, options));
  const look = (path) =>
    path === LIST
      ? names()
      : read(path).then(
          ({ text }) => (text.startsWith('[') ? 'a folder' : text),
          () => 'absent',
        );
  const lookAtAll = async () =>
    new Map(await Promise.all([LIST, ...PATHS].map(async (path) => [path, await look(path)])));

  const { heard } = await listen(server, PATHS);
  const known = await lookAtAll();
  const catchUp = async (paths) => {
    const told = new Set(heard.splice(0));
    for (const path of told) {
      if (paths.includes(path)) known.set(path, await look(path));
      else heard.push(path);
    }
  };
  const agree = async () => {
    const truth = await lookAtAll();
    await until(() => catchUp([LIST, ...PATHS]).then(() => expect(known).toEqual(truth)));
  };

  const actions = actionsOn(folder);
  for (const { action, path, other, pauseMs } of steps) {
    try {
      actions[action](path, other);
    } catch {
      // Some steps make no sense where they fall, such as a file under a file.
    }
    // Not the list: a file that goes and comes back within one burst counts as edited.
    // Nor under polling, which cannot know of a state that only the client saw.
    if (pauseMs > 0) await sleep(pauseMs).then(() => options.poll || catchUp(PATHS));
  }
  await agree();

  // Twice, since a late notification of the steps could pass for one of the first edit.
  for (const round of ['once', 'twice']) {
    for (const file of await names()) appendFileSync(folder.at(file), round);
    await agree();
  }
  expect(errors).toEqual([]);
  await server.close();
}

test.each([
  ['events', false, 12],
  ['polling', 10, 4],
])(
  'with %s, subscribers hear of random changes, and of every later edit',
  async (_, poll, runs) => {
    const steps = fc.array(step, { minLength: 5, maxLength: 25, size: 'max' });
    await fc.assert(fc.asyncProperty(steps, fc.constant({ poll }), followsTheDisk), {
      seed: 1,
      numRuns: runs,
      endOnFailure: true,
    });
  },
);
