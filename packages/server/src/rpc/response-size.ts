import { ResourceError } from '../base/errors.ts';
import type { AllLimits } from '../base/options.ts';
import { withOutcome } from '../base/outcome.ts';

/** The error to send in place of an answer, if that is over `limits.responseSize`. */
export function sizeError(json: string, { responseSize }: AllLimits): ResourceError | undefined {
  // A UTF-16 unit takes three bytes at most, so most answers need no counting.
  if (json.length * 3 <= responseSize) return undefined;
  const size = new TextEncoder().encode(json).length;
  if (size <= responseSize) return undefined;
  const message = `The answer has ${size} bytes, over limits.responseSize of ${responseSize}`;
  return withOutcome('refused', new ResourceError(message, { data: { size, responseSize } }));
}
