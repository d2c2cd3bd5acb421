export { fromBase64, pack, toBase64, unpack } from './wire/base64.ts';
export { type Bounds, documentProblem, uriProblem } from './wire/checks.ts';
export { blobContents, isContentBlock } from './wire/contents.ts';
export { downgradeQuestion } from './wire/downgrade.ts';
export {
  batchProblem,
  envelopeProblem,
  errorResponse,
  idOf,
  isResponse,
  notification,
} from './wire/envelope.ts';
export { nestsDeeperThan, stringify, toWire } from './wire/json.ts';
export { type ItemsField, mendItems } from './wire/mend.ts';
export { mendMetadata } from './wire/mend-metadata.ts';
export { metadata } from './wire/metadata.ts';
export { type MirroredParam, mirroredParams, valueAt } from './wire/mirrored-params.ts';
export { commonProblem, metaFault, paramsProblem, retryProblem } from './wire/params.ts';
export { answerIssues, missingCapability, type Question, questionIssues } from './wire/question.ts';
export { legacyResponse, modernResponder } from './wire/responses.ts';
export { validUri } from './wire/uri.ts';
