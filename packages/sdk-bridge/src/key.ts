import { MODERN_REVISION } from '@mcp-resources/protocol/constants';
import { type DelegateCaller, ErrorCode, ResourceError } from '@mcp-resources/server';

/** An instance keeps what its client says of itself, so that has the same bound as in a session. */
const MOST_CLIENT_CHARACTERS = 32 * 1024;

/** Names an instance. It is opened for one client and one token, and a caller may bring several. */
export function keyOf({ id, revision, client }: DelegateCaller, token = ''): string {
  const described = revision === MODERN_REVISION ? JSON.stringify(client) : '';
  if (described.length <= MOST_CLIENT_CHARACTERS) return `${id} ${described} ${token}`;
  throw new ResourceError(
    `The client's name, version and capabilities exceed ${MOST_CLIENT_CHARACTERS} characters`,
    { code: ErrorCode.InvalidParams },
  );
}
