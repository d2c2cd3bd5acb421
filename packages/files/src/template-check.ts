import type { ResourceDefinition } from '@mcp-resources/server';

/** Throws unless any path, with no other value, makes a URI that leads back to it. */
export const checkTemplate: NonNullable<ResourceDefinition['checkTemplate']> = (
  template,
  match,
) => {
  const uri = template.expand({ path: 'a/b' });
  const fits =
    match === 'prefix'
      ? /^[^{]*\{\+?path\}$/.test(String(template))
      : uri.includes('a/b') && template.match(uri)?.path === 'a/b';
  if (!fits || template.variables.some(({ maxLength }) => maxLength !== undefined)) {
    throw new TypeError(
      `directory() cannot serve ${template}. It needs a variable "path" that can span "/", and no other that is required, as in file:///{+path}`,
    );
  }
};
