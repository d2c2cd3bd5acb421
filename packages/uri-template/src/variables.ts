import type { OperatorSymbol } from './operators.ts';
import type { Part } from './parse.ts';

/** A variable of a template. One that is used several times is described once. */
export interface TemplateVariable {
  readonly name: string;
  /** The operator of its first use: the empty string for `{name}`. */
  readonly operator: OperatorSymbol;
  /** Whether any use has a `*`, so that `match` gives a list or a record. */
  readonly explode: boolean;
  /** The most characters that the template keeps, if every use has a prefix like `:3`. */
  readonly maxLength?: number;
  /** Whether `match` always binds it. */
  readonly required: boolean;
}

export function describeVariables(parts: readonly Part[]): TemplateVariable[] {
  const variables = new Map<string, TemplateVariable>();
  for (const part of parts) {
    if (typeof part === 'string') continue;
    for (const [index, { name, operator, explode, maxLength }] of part.slots.entries()) {
      const earlier = variables.get(name);
      const longest = Math.max(
        maxLength ?? Infinity,
        earlier ? (earlier.maxLength ?? Infinity) : 0,
      );
      variables.set(name, {
        name,
        operator: earlier?.operator ?? operator.symbol,
        explode: earlier?.explode || explode,
        ...(longest < Infinity && { maxLength: longest }),
        required: earlier?.required || (index === 0 && !operator.lead),
      });
    }
  }
  return [...variables.values()];
}
