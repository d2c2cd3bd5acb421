import { detailOf, refusalOf } from '../base/errors.ts';
import { SMALL_ANSWER } from './budget.ts';
import type { CloseReason, ExchangeOptions, ReplyChannel } from './channel.ts';
import { Outlet, type OutletParts } from './outlet.ts';
import type { Reply } from './responder.ts';

/** An outlet for one message, which its answer closes. */
export class ReplyOutlet extends Outlet {
  readonly #channel: ReplyChannel;
  readonly #options: ExchangeOptions;

  constructor(parts: OutletParts, channel: ReplyChannel, options: ExchangeOptions) {
    super(parts, channel, options);
    this.#channel = channel;
    this.#options = options;
  }

  reply({ json, error, onSent }: Reply): void {
    const channel = this.#channel;
    if (onSent && channel.onSent && !this.closed && json.length > SMALL_ANSWER)
      channel.onSent(onSent);
    else onSent?.();
    this.close(() => channel.reply(json, refusalOf(error), detailOf(error)));
  }

  noReply(reason: CloseReason): void {
    this.close(reason);
  }

  override mirroredParamProblem(name: string, value: unknown): string | undefined {
    return this.#options.checkMirroredParam?.(name, value);
  }
}
