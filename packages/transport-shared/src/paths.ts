/** The option `path` as clients will spell it, without a slash at the end. */
export function normalizePath(path = '/mcp'): string {
  if (!/^\/[^?#]*$/.test(path)) {
    throw new TypeError(`path must start with a slash and have no query, like /mcp, not "${path}"`);
  }
  return new URL(`http://localhost${path}`).pathname.replace(/(?<=.)\/$/, '');
}

/** The path of a request's target, which may be a whole URL. */
export function pathOf(target = ''): string {
  if (target[0] !== '/' && URL.canParse(target)) return new URL(target).pathname;
  const query = target.indexOf('?');
  return query < 0 ? target : target.slice(0, query);
}

/** Whether a request's path is the endpoint's, with or without a slash at the end. */
export function isAt(path: string, endpointPath: string): boolean {
  return path === endpointPath || path === `${endpointPath}/`;
}
