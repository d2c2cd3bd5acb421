import type { CompleteResult } from '@mcp-resources/protocol';
import { type TemplateVariable, UriTemplate } from '@mcp-resources/uri-template';
import { request } from './client.ts';
import { capabilities } from './connection.ts';
import { make } from './dom.ts';
import type { Place } from './links.ts';
import { pause } from './timing.ts';
import { asTyped, isQuery, unescaped, uriFor } from './values.ts';

/** In a place, a variable's name comes after this. */
const PREFIX = 'var.';

/** Suggestions are asked for once the typing has paused for this long. */
const TYPING_MS = 100;

export const hasValues = (place: Place) => Object.keys(place).some((key) => key.startsWith(PREFIX));

/**
 * A field with completion for each of a template's variables, filled in from `place`.
 * `onChange` follows what they expand to, and the place that would fill them in again.
 */
export function fieldsFor(
  source: string,
  place: Place,
  onChange: (uri: string, place: Place) => void,
): HTMLElement[] {
  const template = new UriTemplate(source);
  const fields = template.variables.map((variable) => ({
    ...variable,
    input: make('input', {
      value: place[PREFIX + variable.name] ?? '',
      required: variable.required,
      placeholder: hintFor(variable),
      autocomplete: 'off',
      autocapitalize: 'off',
      spellcheck: false,
    }),
  }));
  const filled = () => fields.filter(({ input }) => input.value !== '');

  const report = () => {
    const uri = uriFor(
      template,
      filled().map((field) => [field, field.input.value]),
    );
    const typed = fields.map(({ name, input }) => [PREFIX + name, input.value]);
    onChange(uri, { template: source, ...Object.fromEntries(typed) });
  };

  let completing = new AbortController();
  const suggest = async (name: string, value: string, list: HTMLDataListElement) => {
    if (!capabilities.completions) return;
    completing.abort();
    completing = new AbortController();
    const { signal } = completing;
    await pause(TYPING_MS);
    const others = filled().filter((field) => field.name !== name);
    const params = {
      ref: { type: 'ref/resource', uri: source },
      argument: { name, value: unescaped(value) },
      context: {
        arguments: Object.fromEntries(others.map((it) => [it.name, unescaped(it.input.value)])),
      },
    };
    // The field works without suggestions, so a failure only leaves it with none.
    const suggestions = await request<CompleteResult>('completion/complete', params, {
      signal,
    }).then(
      ({ completion }) => completion.values,
      () => [],
    );
    if (signal.aborted) return;
    list.replaceChildren(...suggestions.map((value) => make('option', { value: asTyped(value) })));
  };

  report();
  return fields.flatMap(({ name, input }) => {
    const list = make('datalist', { id: `suggestions-${name}` });
    input.setAttribute('list', list.id);
    input.onfocus = () => suggest(name, input.value, list);
    input.oninput = () => {
      report();
      return suggest(name, input.value, list);
    };
    return [make('label', { className: 'field' }, name, input), list];
  });
}

function hintFor(variable: TemplateVariable): string {
  if (variable.explode) return isQuery(variable) ? 'name=value&name=value' : 'one,two';
  return variable.required ? '' : 'optional';
}
