import type { Module } from '@mcp-resources/server';
import { Access, type AccessFor } from './access.ts';
import { Catalog, type CatalogFor } from './catalog.ts';
import { EXTENSION_ID, skillsExtension } from './extension.ts';
import { LiveFiles } from './live-files.ts';
import { watchManifests } from './live-list.ts';
import { checkSkillsOptions, type SkillsOptions } from './options.ts';
import { TEMPLATE } from './paths.ts';
import { skillResources } from './resources.ts';
import { Roots } from './roots.ts';
import { reportSkipped } from './skipped.ts';

/**
 * Folders of Agent Skills as a module, at `skill://<path>/SKILL.md`. A root holds skills at any
 * depth, or is one itself. One that breaks the format is left out of `skills/list`, and goes to `onError`.
 * Rejects if a root is not a folder, or an option is wrong.
 *
 * @example
 * server.mount(await skills('./skills'));
 */
export async function skills(
  folders: string | URL | readonly (string | URL)[],
  options: SkillsOptions = {},
): Promise<Module> {
  checkSkillsOptions(options);
  const { allow, cache } = options;
  const roots = new Roots([folders].flat(), options);
  // One pass finds what is broken before any client asks, and makes the first digests.
  for await (const _skill of new Catalog(roots).skills());
  await reportSkipped(roots);

  const accessFor: AccessFor | undefined =
    allow && ((auth) => new Access(allow, auth, roots.problems));
  const catalogFor: CatalogFor = ({ auth, signal }) =>
    new Catalog(roots, accessFor?.(auth), signal);
  const live = new LiveFiles(roots);

  return (scope) => {
    if (scope.isRedacted) {
      throw new TypeError(
        'Skills cannot be mounted under redact, since clients check each file against its digest. To keep a skill from some callers, use the allow option.',
      );
    }
    scope.resource(TEMPLATE, {
      ...skillResources(roots, catalogFor, cache),
      watch: ({ path }, context) => live.watch(path, context),
      watchList: (context) => watchManifests(roots, accessFor, context),
      ...(accessFor && {
        allowInstance: ({ auth, params }) => live.allows(params.path, accessFor(auth)),
        // A folder's entries differ by caller, and its notifications could not.
        allowSubscription: async ({ params }) => !(await new Catalog(roots).children(params.path)),
      }),
    });
    scope.extension(EXTENSION_ID, skillsExtension(catalogFor, cache));
    return roots.problems.sendTo(scope.report);
  };
}
