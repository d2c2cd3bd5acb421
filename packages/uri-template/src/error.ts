/** A template is malformed, or cannot do what was asked of it. The message names the cause. */
export class UriTemplateError extends Error {
  override readonly name = 'UriTemplateError';

  /** Where in the template the cause lies, as an index into its source text. */
  readonly position: number;

  constructor(cause: string, source: string, position: number) {
    super(`${cause}, at position ${position} of ${JSON.stringify(source)}`);
    this.position = position;
  }
}
