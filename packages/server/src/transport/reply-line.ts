import type { Core } from '../core.ts';
import { Line } from './line.ts';
import type { CloseReason, ExchangeOptions, Refusal, ReplyChannel } from './seam.ts';

/** A line for one message, which its answer closes. */
export class ReplyLine extends Line {
  /** True while the message waits for its session, and so has no call yet. */
  preparing = false;
  readonly #channel: ReplyChannel;
  readonly #options: ExchangeOptions;

  constructor(core: Core, channel: ReplyChannel, options: ExchangeOptions) {
    super(core, channel, options.auth);
    this.#channel = channel;
    this.#options = options;
  }

  reply(json: string, refusal?: Refusal): void {
    this.shut(() => this.#channel.reply(json, refusal));
  }

  dismiss(reason: CloseReason): void {
    this.close(reason);
  }

  override checkMirroredParam(name: string, value: unknown): string | undefined {
    return this.#options.checkMirroredParam?.(name, value);
  }

  protected override get owesAnswer(): boolean {
    return this.preparing;
  }
}
