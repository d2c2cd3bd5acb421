import * as z from 'zod';
import { ClientCapabilitiesSchema } from './capabilities.ts';
import { ErrorCode } from './constants.ts';
import { ElicitRequestURLParamsSchema } from './elicitation.ts';
import { errorResponse } from './envelope.ts';
import { JSONRPCErrorObjectSchema } from './jsonrpc.ts';
import { object } from './primitives.ts';

function errorWith<Code extends number>(code: Code) {
  return JSONRPCErrorObjectSchema.extend({ code: z.literal(code) });
}

/** The error object for text that is not JSON. */
export type ParseError = z.infer<typeof ParseErrorSchema>;
/** Validates {@link ParseError}. */
export const ParseErrorSchema = errorWith(ErrorCode.ParseError);

/** The error object for JSON that is not a request. */
export type InvalidRequestError = z.infer<typeof InvalidRequestErrorSchema>;
/** Validates {@link InvalidRequestError}. */
export const InvalidRequestErrorSchema = errorWith(ErrorCode.InvalidRequest);

/** The error object for a method that the receiver does not offer. */
export type MethodNotFoundError = z.infer<typeof MethodNotFoundErrorSchema>;
/** Validates {@link MethodNotFoundError}. */
export const MethodNotFoundErrorSchema = errorWith(ErrorCode.MethodNotFound);

/** The error object for wrong `params`, or a name or URI that does not exist. */
export type InvalidParamsError = z.infer<typeof InvalidParamsErrorSchema>;
/** Validates {@link InvalidParamsError}. */
export const InvalidParamsErrorSchema = errorWith(ErrorCode.InvalidParams);

/** The error object for a fault in the receiver. */
export type InternalError = z.infer<typeof InternalErrorSchema>;
/** Validates {@link InternalError}. */
export const InternalErrorSchema = errorWith(ErrorCode.InternalError);

/** The whole response to a request whose HTTP headers are missing or contradict its body. */
export type HeaderMismatchError = z.infer<typeof HeaderMismatchErrorSchema>;
/** Validates {@link HeaderMismatchError}. */
export const HeaderMismatchErrorSchema = errorResponse(errorWith(ErrorCode.HeaderMismatch));

/** The whole response to a request in a revision that the server does not speak. */
export type UnsupportedProtocolVersionError = z.infer<typeof UnsupportedProtocolVersionErrorSchema>;
/** Validates {@link UnsupportedProtocolVersionError}. */
export const UnsupportedProtocolVersionErrorSchema = errorResponse(
  errorWith(ErrorCode.UnsupportedProtocolVersion).extend({
    data: object({ supported: z.array(z.string()), requested: z.string() }),
  }),
);

/** The whole response to a request that needs a capability the client did not declare. */
export type MissingRequiredClientCapabilityError = z.infer<
  typeof MissingRequiredClientCapabilityErrorSchema
>;
/** Validates {@link MissingRequiredClientCapabilityError}. */
export const MissingRequiredClientCapabilityErrorSchema = errorResponse(
  errorWith(ErrorCode.MissingRequiredClientCapability).extend({
    data: object({ requiredCapabilities: ClientCapabilitiesSchema }),
  }),
);

/** The whole response to a request that waits on a visit to a URL. Revision 2025-11-25 only. */
export type URLElicitationRequiredError = z.infer<typeof URLElicitationRequiredErrorSchema>;
/** Validates {@link URLElicitationRequiredError}. */
export const URLElicitationRequiredErrorSchema = errorResponse(
  errorWith(ErrorCode.UrlElicitationRequired).extend({
    data: object({
      elicitations: z.array(ElicitRequestURLParamsSchema.required({ elicitationId: true })),
    }),
  }),
);
