const QUERY_EXPRESSION = /\{[?&]([^}]*)\}/g;
const WRITTEN_PARAMETER = /[?&]([^=&{}]+)=/g;

/** The names that a template's query takes, written out or as variables. */
export function queryParameters(template: string): string[] {
  const written = [...template.matchAll(WRITTEN_PARAMETER)].map(([, name = '']) => name);
  const expanded = [...template.matchAll(QUERY_EXPRESSION)].flatMap(([, names = '']) =>
    names.split(','),
  );
  return [...written, ...expanded.map((name) => name.replace(/[*:].*/, ''))];
}

/** A template up to its query. */
export function withoutQuery(template: string): string {
  return template.replace(/\{[?&][^}]*\}|\?.*/gs, '');
}

/** A template with numbers for its variables' names, except where those stand in the URI too. */
export function outlineOf(template: string, variables: readonly { name: string }[]): string {
  const names = variables.map(({ name }) => name);
  return template.replace(/\{([+#./]?)([^?&;][^}]*)\}/g, (_, operator: string, list: string) => {
    const numbered = list.replace(/(?<=^|,)[^,:*]+/g, (name) => String(names.indexOf(name)));
    return `{${operator}${numbered}}`;
  });
}
