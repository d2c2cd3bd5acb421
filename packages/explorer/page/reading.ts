import type { ReadResourceResult, ServerNotification } from '@mcp-resources/protocol';
import { figureOf } from './contents.ts';
import { emptyState, errorState, find, make } from './dom.ts';
import { requestAsking } from './question.ts';
import { oneAtATime } from './timing.ts';

const contents = find('contents', HTMLElement);

/** Shows one URI's contents, and again whenever `read` is called, until it is stopped. */
export class Reading {
  /** It asked a question or reported progress, so it is not repeated unless the user wants it. */
  isDemanding = false;
  readonly #running = new AbortController();
  /** The contents on the page, as JSON. */
  #shown: string | undefined;

  constructor(
    private readonly uri: string,
    private readonly line?: number,
  ) {
    this.#show(emptyState('Reading…'));
  }

  // One at a time, so that a resource which changes faster than it reads still gets shown.
  readonly read = oneAtATime(async () => {
    const { signal } = this.#running;
    try {
      const result = await requestAsking<ReadResourceResult>(
        'resources/read',
        { uri: this.uri },
        {
          signal,
          onQuestion: (form) => this.#showStep(form),
          onNotification: (notification) => this.#showProgress(notification),
        },
      );
      this.#showParts(result.contents);
    } catch (error) {
      if (!signal.aborted) this.#show(errorState(error));
    }
  });

  stop(): void {
    this.#running.abort();
  }

  #showParts(parts: ReadResourceResult['contents']): void {
    // Drawing the same again would lose the user's selection.
    const json = JSON.stringify(parts);
    if (json === this.#shown) return;
    const isFirst = this.#shown === undefined;
    const figures = parts.map((part) => figureOf(part, this.uri, this.line));
    this.#show(...(figures.length > 0 ? figures : [emptyState('This resource is empty.')]));
    this.#shown = json;
    if (isFirst) contents.querySelector('mark')?.scrollIntoView({ block: 'center' });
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
