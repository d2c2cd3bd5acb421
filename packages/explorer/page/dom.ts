/** Finds an element of `index.html`. */
export function find<E extends HTMLElement>(id: string, kind: new () => E): E {
  const element = document.getElementById(id);
  if (element instanceof kind) return element;
  throw new Error(`The page has no ${kind.name} #${id}`);
}

/** Makes an element. A string among its children stays text. */
export function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export const emptyState = (...children: (Node | string)[]) =>
  make('p', { className: 'empty' }, ...children);

export const errorState = (error: unknown) =>
  make('p', { className: 'error', role: 'alert' }, messageOf(error));

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : `${error}`);

/** Shows a message, or hides its element if there is none. */
export function tell(element: HTMLElement, message: string): void {
  // Writing the same alert at every retry would have a screen reader repeat it.
  if (element.textContent !== message) element.textContent = message;
  element.hidden = message === '';
}
