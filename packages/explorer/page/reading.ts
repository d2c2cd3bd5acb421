import type { ReadResourceResult, ServerNotification } from '@mcp-resources/protocol';
import { Unavailable } from './client.ts';
import { figureOf, isDocument } from './contents.ts';
import { emptyState, errorState, find, make, messageOf } from './dom.ts';
import type { Place } from './links.ts';
import { ModelText } from './model-text.ts';
import { type AskingOptions, requestAsking } from './question.ts';
import { rowsFigure } from './table-rows.ts';
import { keepingPlace } from './text.ts';
import { oneAtATime, RETRY_MS } from './timing.ts';
import { findTool, READ_TOOL } from './tools.ts';

const contents = find('contents', HTMLElement);

/** Shows one URI's contents, and again whenever `read` is called, until it is stopped. */
export class Reading {
  /** It asked a question or reported progress, so it is not repeated unless the user wants it. */
  isDemanding = false;
  readonly #running = new AbortController();
  readonly #options: AskingOptions = {
    signal: this.#running.signal,
    onQuestion: (form) => this.#showStep(form),
    onNotification: (notification) => this.#showProgress(notification),
  };
  #modelText: ModelText | undefined;
  #retry: ReturnType<typeof setTimeout> | undefined;
  /** What is on the page, as text to compare. */
  #shown: string | undefined;

  constructor(
    private readonly uri: string,
    private readonly place: Place,
  ) {
    this.#show(emptyState('Reading…'));
  }

  // One at a time, so that a resource which changes faster than it reads still gets shown.
  readonly read = oneAtATime(async () => {
    clearTimeout(this.#retry);
    try {
      const isAskedFor = this.#modelText || 'line' in this.place || 'from' in this.place;
      if (!(isAskedFor && (await this.#readAsModel()))) await this.#readAsStored();
    } catch (error) {
      if (this.#running.signal.aborted) return;
      if (contents.textContent !== messageOf(error)) this.#show(errorState(error));
      if (error instanceof Unavailable && !this.isDemanding) {
        this.#retry = setTimeout(this.read, error.retryAfterMs || RETRY_MS);
      }
    }
  });

  stop(): void {
    this.#running.abort();
  }

  /** What cannot be shown as it is stored, being a document or too large, is left to the read tool. */
  async #readAsStored(): Promise<void> {
    const { uri, place } = this;
    const mayConvert = !('stored' in place);
    let parts: ReadResourceResult['contents'];
    try {
      const result = await requestAsking<ReadResourceResult>(
        'resources/read',
        { uri },
        this.#options,
      );
      parts = result.contents;
    } catch (error) {
      const isLarge = /too large/.test(messageOf(error));
      if (isLarge && mayConvert && (await this.#readAsModel())) return;
      throw error;
    }
    if (mayConvert && !this.isDemanding && isDocument(parts) && (await this.#readAsModel())) return;

    const rows = await rowsFigure(uri, parts, this.#running.signal);
    this.#draw(JSON.stringify(parts), () => {
      const figures = rows ? [rows] : parts.map((part) => figureOf(part, uri));
      return figures.length > 0 ? figures : [emptyState('This resource is empty.')];
    });
  }

  /** Gives `false` if the server has no read tool. */
  async #readAsModel(): Promise<boolean> {
    if (!this.#modelText) {
      const tool = await findTool(READ_TOOL);
      if (!tool) return false;
      this.#modelText = new ModelText(tool, this.uri, this.place);
    }
    const figure = await this.#modelText.read(this.#options, this.read);
    this.#draw(figure.textContent ?? '', () => [figure]);
    return true;
  }

  #draw(content: string, elements: () => HTMLElement[]): void {
    this.#running.signal.throwIfAborted();
    // Drawing the same again would lose the user's selection.
    if (content === this.#shown) return;
    if (this.#shown === undefined) {
      this.#show(...elements());
      const hit = contents.querySelector('mark b') ?? contents.querySelector('mark');
      hit?.scrollIntoView({ block: 'center' });
    } else keepingPlace(() => this.#show(...elements()));
    this.#shown = content;
  }

  #showProgress({ method, params }: ServerNotification): void {
    if (method !== 'notifications/progress') return;
    const bar = make('progress', params.total ? { max: params.total, value: params.progress } : {});
    this.#showStep(emptyState(params.message ?? 'Reading…', bar));
  }

  #showStep(element: HTMLElement): void {
    this.isDemanding = true;
    this.#show(element);
  }

  #show(...elements: HTMLElement[]): void {
    this.#shown = undefined;
    contents.replaceChildren(...elements);
  }
}
