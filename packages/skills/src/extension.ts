import type { CacheHint, ExtensionDefinition } from '@mcp-resources/server';
import { z } from 'zod';
import type { Catalog, CatalogFor } from './catalog.ts';
import { type Description, describe, pageOf } from './listing.ts';
import {
  childOf,
  comesAfter,
  invalidParams,
  pathIn,
  pathOf,
  reachesPast,
  SKILL_FILE,
  uriOf,
} from './paths.ts';
import type { ConformingSkill } from './skill.ts';

// The extension's messages. It is in beta, so none of these is exported from the package.

const ListParams = z.object({ cursor: z.string().optional() });
const GetParams = z.object({ uri: z.string() });
const DirectoryParams = z.object({ uri: z.string(), cursor: z.string().optional() });

interface Manifest {
  readonly uri: string;
  readonly frontmatter: object;
  readonly resources: readonly { uri: string; digest: string; size: number }[];
}

interface ListResult {
  readonly skills: readonly Manifest[];
  readonly nextCursor: string | undefined;
}

interface GetResult {
  readonly skill: Manifest;
}

interface DirectoryResult {
  readonly resources: readonly Description[];
  readonly nextCursor: string | undefined;
}

export const EXTENSION_ID = 'io.modelcontextprotocol/skills';

const SKILLS_A_PAGE = 100;
const ENTRIES_A_PAGE = 1000;

export function skillsExtension(
  catalogFor: CatalogFor,
  cache: CacheHint = {},
): ExtensionDefinition<{
  'skills/list': typeof ListParams;
  'skills/get': typeof GetParams;
  'resources/directory/read': typeof DirectoryParams;
}> {
  return {
    settings: { directoryRead: true },
    methods: {
      'skills/list': {
        params: ListParams,
        cache,
        call: ({ cursor }, context) => listSkills(catalogFor(context), pathIn(cursor)),
      },
      'skills/get': {
        params: GetParams,
        cache,
        call: ({ uri }, context) => getSkill(catalogFor(context), uri),
      },
      'resources/directory/read': {
        params: DirectoryParams,
        cache,
        call: ({ uri, cursor }, context) => readDirectory(catalogFor(context), uri, pathIn(cursor)),
      },
    },
  };
}

async function listSkills(catalog: Catalog, after: string): Promise<ListResult> {
  async function* manifests() {
    for await (const skill of catalog.skills({ enters: (path) => reachesPast(path, after) })) {
      const { path } = skill.folder;
      if (skill.conforms && comesAfter(path, after)) yield [path, manifestOf(skill)] as const;
    }
  }
  const { items, nextCursor } = await pageOf(manifests(), SKILLS_A_PAGE);
  return { skills: items, nextCursor };
}

async function getSkill(catalog: Catalog, uri: string): Promise<GetResult> {
  const path = pathOf(uri);
  const file = path === undefined ? undefined : await catalog.placeAt(path);
  const isSkillFile = file?.name === SKILL_FILE && !file.entry.isFolder;
  const skill = isSkillFile && file.parent ? await catalog.skillAt(file.parent) : undefined;
  if (!skill?.conforms) throw invalidParams(`Skill not found: ${uri}`);
  return { skill: manifestOf(skill) };
}

async function readDirectory(
  catalog: Catalog,
  uri: string,
  after: string,
): Promise<DirectoryResult> {
  const path = pathOf(uri);
  const children =
    path === undefined
      ? undefined
      : await catalog.children(path, (child) => comesAfter(child, after));
  if (!children) throw invalidParams(`Not a directory: ${uri}`);
  async function* described(places: NonNullable<typeof children>) {
    for await (const place of places) yield [place.path, await describe(place)] as const;
  }
  const { items, nextCursor } = await pageOf(described(children), ENTRIES_A_PAGE);
  return { resources: items, nextCursor };
}

function manifestOf({ folder, frontmatter, files }: ConformingSkill): Manifest {
  return {
    uri: uriOf(childOf(folder.path, SKILL_FILE)),
    frontmatter,
    resources: files.map(({ place, digest, size }) => ({ uri: uriOf(place.path), digest, size })),
  };
}
