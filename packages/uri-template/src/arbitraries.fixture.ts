import fc from 'fast-check';

export const SEEDED = { seed: 6570, numRuns: 1000 };

export const textOf = (pieces: string[], maxLength = 4, minLength = 0) =>
  fc.array(fc.constantFrom(...pieces), { minLength, maxLength }).map((each) => each.join(''));

const AWKWARD = [..."ab1.-,/?#&=;:+ %é𝄞!'", '%20', '%2F', '%c3%a9', '%25'];
const OPERATORS = ['', '+', '#', '.', '/', ';', '?', '&'];
const LITERALS = ['', '', '', 'x', '/', '/y/', '-', '.z', ':', 'é', '%2f', '?k=v', '&j=', '#', ';'];

export const awkwardText = textOf(AWKWARD);

/** Pieces of URIs, well-formed or not. */
export const uriText = textOf(
  [...AWKWARD, '%61', '%FF', '%C3', '\ud800', '\0', '\n', 'x', '/y/', '.z', 'v0=', 'v1=', 'k=v'],
  8,
);

/** A template of any shape whose variables, `v0` and on, are each used once. */
export function templates({ operators = OPERATORS, literals = LITERALS } = {}) {
  const modifiers = fc.array(fc.constantFrom('', '', '*', ':2'), { minLength: 1, maxLength: 2 });
  const literal = fc.constantFrom(...literals);
  const expression = fc.tuple(fc.constantFrom(...operators), modifiers, literal);
  return fc
    .tuple(literal, fc.array(expression, { minLength: 1, maxLength: 3 }))
    .map(([head, expressions]) => {
      let count = 0;
      const texts = expressions.map(
        ([operator, each, after]) => `{${operator}${each.map((m) => `v${count++}${m}`)}}${after}`,
      );
      return head + texts.join('');
    });
}

/** A template together with values for it: absent, text, lists, and maps with distinct keys. */
export function withValues(sources: fc.Arbitrary<string>, text = awkwardText) {
  return sources.chain((source) => {
    const slots = [...source.matchAll(/(v\d)(:2)?(?=[*,}])/g)].map(([, name, prefix]) => {
      const list = fc.array(text, { maxLength: 3 });
      const map = list.map((each) => new Map(each.map((value, n) => [`k${name}${n}`, value])));
      const value = prefix ? text : fc.oneof(text, text, list, map);
      return [name, fc.option(value, { nil: undefined })];
    });
    return fc.tuple(fc.constant(source), fc.record(Object.fromEntries(slots)));
  });
}

/** `uri`, perhaps with its query reversed, and one stretch replaced, escaped or in upper case. */
export function mangled(uri: string) {
  const reversed = uri.replace(/(?<=\?)[^#]*/, (query) => query.split('&').reverse().join('&'));
  const changes = fc.oneof(
    fc.constant((text: string) => text),
    fc.constant((text: string) => text.toUpperCase()),
    fc.constant((text: string) => text.replace(/[!-~]/, (c) => `%${c.charCodeAt(0).toString(16)}`)),
    uriText.map((other) => () => other),
  );
  return fc
    .tuple(fc.constantFrom(uri, reversed), fc.nat(uri.length), fc.nat(3), changes)
    .map(
      ([all, at, n, change]) =>
        all.slice(0, at) + change(all.slice(at, at + n)) + all.slice(at + n),
    );
}
