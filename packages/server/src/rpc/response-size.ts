import { ResourceError } from '../base/errors.ts';
import type { AllLimits } from '../base/options.ts';
import { withOutcome } from '../base/outcome.ts';

/** Throws for an answer over `limits.responseSize`. */
export function checkResponseSize(json: string, { responseSize }: AllLimits): void {
  // A UTF-16 unit takes three bytes at most, so most answers need no counting.
  if (json.length * 3 <= responseSize) return;
  const size = new TextEncoder().encode(json).length;
  if (size <= responseSize) return;
  const message = `The answer has ${size} bytes, over limits.responseSize of ${responseSize}`;
  throw withOutcome('refused', new ResourceError(message, { data: { size, responseSize } }));
}
