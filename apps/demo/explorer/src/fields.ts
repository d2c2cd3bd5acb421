import { CompleteResultSchema } from '@mcp-resources/protocol';
import { UriTemplate } from '@mcp-resources/uri-template';
import { request } from './client.ts';
import { make } from './dom.ts';

/** A field with completion for each of a template's variables. `onUri` follows what they expand to. */
export function fieldsFor(source: string, onUri: (uri: string) => void): HTMLElement[] {
  const template = new UriTemplate(source);
  const typed = new Map<string, string>();
  const values = () => Object.fromEntries([...typed].filter(([, value]) => value !== ''));
  let completing = new AbortController();

  const suggest = async (name: string, list: HTMLDataListElement) => {
    completing.abort();
    completing = new AbortController();
    const params = {
      ref: { type: 'ref/resource', uri: source },
      argument: { name, value: typed.get(name) ?? '' },
      context: { arguments: values() },
    };
    // The field works without suggestions, so a failure only leaves it with none.
    const suggestions = await request('completion/complete', params, completing).then(
      (result) => CompleteResultSchema.parse(result).completion.values,
      () => [],
    );
    list.replaceChildren(...suggestions.map((value) => make('option', { value })));
  };

  onUri(template.expand({}));
  return template.variables.flatMap(({ name, required }) => {
    const list = make('datalist', { id: `suggestions-${name}` });
    const input = make('input', {
      required,
      placeholder: required ? '' : 'optional',
      autocomplete: 'off',
      spellcheck: false,
      onfocus: () => suggest(name, list),
      oninput: () => {
        typed.set(name, input.value);
        onUri(template.expand(values()));
        return suggest(name, list);
      },
    });
    input.setAttribute('list', list.id);
    return [make('label', {}, name, input), list];
  });
}
