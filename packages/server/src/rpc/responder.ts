import type { CloseReason } from './channel.ts';

/** An answer on its way out. */
export interface Reply {
  readonly json: string;
  /** What was thrown, from which a transport may take a status. */
  readonly error?: unknown;
  /** Runs once the answer has left the process, or never will. */
  readonly onSent?: (() => void) | undefined;
}

/** Where the answer to one message goes. Exactly one of its methods is called. */
export interface Responder {
  reply(reply: Reply): void;
  /** Says that there will be no answer. */
  noReply(reason: CloseReason): void;
}
