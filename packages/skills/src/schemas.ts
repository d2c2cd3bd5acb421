import { z } from 'zod';
import type { Description } from './describe.ts';

// The extension's messages. It is in beta, so none of these is exported from the package.

export const ListParams = z.object({ cursor: z.string().optional() });
export const GetParams = z.object({ uri: z.string() });
export const DirectoryParams = z.object({ uri: z.string(), cursor: z.string().optional() });

export interface Manifest {
  readonly uri: string;
  readonly frontmatter: object;
  readonly resources: readonly { uri: string; digest: string; size: number }[];
}

export interface ListResult {
  readonly skills: readonly Manifest[];
  readonly nextCursor: string | undefined;
}

export interface GetResult {
  readonly skill: Manifest;
}

export interface DirectoryResult {
  readonly resources: readonly Description[];
  readonly nextCursor: string | undefined;
}
