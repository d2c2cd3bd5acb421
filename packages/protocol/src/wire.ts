export { type Bounds, documentProblem, uriProblem } from './wire/checks.ts';
export { downgradeQuestion, downgradeResult } from './wire/downgrade.ts';
export {
  envelopeProblem,
  errorResponse,
  idOf,
  isResponse,
  notification,
  resultResponse,
} from './wire/envelope.ts';
export { nestsDeeperThan, stringify, toWire } from './wire/json.ts';
export { type ItemsField, mendItems } from './wire/mend.ts';
export { mendMetadata } from './wire/mend-metadata.ts';
export { metadata } from './wire/metadata.ts';
export { type MirroredParam, mirroredParams, valueAt } from './wire/mirrored-params.ts';
export { clientProblem, commonProblem, paramsProblem, retryProblem } from './wire/params.ts';
export { answerIssues, missingCapability, type Question, questionIssues } from './wire/question.ts';
export { validUri } from './wire/uri.ts';
