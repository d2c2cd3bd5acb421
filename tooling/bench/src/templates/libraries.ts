import { Template as FedifyTemplate } from '@fedify/uri-template';
import { UriTemplate } from '@mcp-resources/uri-template';
import { UriTemplate as SdkV1Template } from '@modelcontextprotocol/sdk/shared/uriTemplate.js';
import { UriTemplate as SdkV2Template } from '@modelcontextprotocol/server';
import LiteTemplate from 'uri-template-lite';
import parseUriTemplates from 'uri-templates';

export type Values = Record<string, string>;

/** A template that one library has parsed. */
export interface Parsed {
  expand(values: Values): string;
  match(uri: string): object | null | undefined;
}

export const OURS = '@mcp-resources/uri-template';

export const LIBRARIES: Record<string, (source: string) => Parsed> = {
  [OURS]: (source) => new UriTemplate(source),
  '@modelcontextprotocol/server': (source) => new SdkV2Template(source),
  '@modelcontextprotocol/sdk': (source) => new SdkV1Template(source),
  '@fedify/uri-template': (source) => new FedifyTemplate(source),
  'uri-template-lite': (source) => new LiteTemplate(source),
  'uri-templates': (source) => {
    const parsed = parseUriTemplates(source);
    return { expand: parsed.fill.bind(parsed), match: parsed.fromUri.bind(parsed) };
  },
};
