const SCOPE = /^[!#-[\]-~]+$/;

/**
 * Throw this from `authenticate`, a handler or middleware for a genuine token that grants too
 * little. Over HTTP the client gets 403, with a challenge that names the scopes.
 */
export class InsufficientScopeError extends Error {
  override readonly name: string = 'InsufficientScopeError';
  /** All the scopes that a token needs. */
  readonly scopes: readonly string[];

  constructor(scopes: readonly string[]) {
    checkScopes(scopes);
    super(`The token must grant: ${scopes.join(' ')}`);
    this.scopes = scopes;
  }
}

export function checkScopes(scopes: readonly string[]): void {
  if (!Array.isArray(scopes) || !scopes.every((scope) => SCOPE.test(scope))) {
    throw new TypeError(
      `Scopes are an array of ASCII words without spaces or quotes, not ${JSON.stringify(scopes)}`,
    );
  }
}
