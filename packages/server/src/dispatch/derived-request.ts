import type { LoggingLevel, RequestId } from '@mcp-resources/protocol';
import type { Revision } from '@mcp-resources/protocol/constants';
import type { Auth } from '../base/auth.ts';
import type { Awaitable } from '../base/awaitable.ts';
import type { Client } from './context.ts';
import type { Carrier, Origin } from './origin.ts';
import type { McpRequest, Question } from './request.ts';

/** A request that stands on another, and passes to it all that a subclass does not change. */
export class DerivedRequest implements McpRequest {
  readonly id: RequestId;
  readonly revision: Revision;
  readonly auth: Auth | undefined;
  readonly client: Client;
  readonly nested: boolean;
  readonly maxResponseSize: number | undefined;
  readonly parent: McpRequest;

  constructor(parent: McpRequest, nested = parent.nested) {
    this.id = parent.id;
    this.revision = parent.revision;
    this.auth = parent.auth;
    this.client = parent.client;
    this.nested = nested;
    this.maxResponseSize = parent.maxResponseSize;
    this.parent = parent;
  }

  get signal(): AbortSignal {
    return this.parent.signal;
  }

  get isAborted(): boolean {
    return this.parent.isAborted;
  }

  get origin(): Origin {
    return this.parent.origin;
  }

  get carrier(): Carrier | undefined {
    return this.nested ? undefined : this.parent.carrier;
  }

  log(level: LoggingLevel, data: unknown, logger?: string, _meta?: object): void {
    this.parent.log(level, data, logger, _meta);
  }

  progress(progress: number, total?: number, message?: string, _meta?: object): void {
    this.parent.progress(progress, total, message, _meta);
  }

  ask(key: string, question: Question): Promise<unknown> {
    return this.parent.ask(key, question);
  }

  limitTime(timeoutMs: number | undefined): void {
    this.parent.limitTime(timeoutMs);
  }

  reserve(bytes: number): Awaitable<void> {
    return this.parent.reserve(bytes);
  }

  checkMirroredParam(name: string, value: unknown): void {
    this.parent.checkMirroredParam(name, value);
  }

  handlerStarted(): void {
    this.parent.handlerStarted();
  }

  handlerEnded(): void {
    this.parent.handlerEnded();
  }
}
