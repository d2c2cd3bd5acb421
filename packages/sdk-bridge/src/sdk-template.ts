import { UriTemplate } from '@mcp-resources/uri-template';

type Variables = Record<string, string | string[]>;

/**
 * What `ResourceTemplate` uses of a template. It is also the template's text, since the SDKs' types
 * take only text or their own class, whose private fields nothing else can have.
 */
export type SdkTemplate = {
  /** Each distinct name, in order of first appearance. */
  readonly variableNames: string[];
  /** The decoded variables of a URI, or `null` unless the template accounts for all of it. */
  match(uri: string): Variables | null;
  /** Fills in the variables as RFC 6570 says. */
  expand(variables: Variables): string;
} & string;

/**
 * A template for the official SDK's `ResourceTemplate`, which matches as `UriTemplate` does: query
 * parameters are optional and come in any order, and variables arrive decoded.
 *
 * @throws {UriTemplateError} If `source` is not a template that can be matched.
 * @example
 * new ResourceTemplate(sdkTemplate('shop://items{?size,colour}'), { list: undefined });
 */
export function sdkTemplate(source: string): SdkTemplate {
  const template = new UriTemplate(source);
  // One that cannot be matched throws here, and not in every read of the SDK's server.
  template.match('');
  return Object.assign(Object(source), {
    variableNames: template.variables.map(({ name }) => name),
    match: (uri: string) => template.match(uri),
    expand: (variables: Variables) => template.expand(variables),
  });
}
