import { leadOf, type Operator, type Slot } from './parse.ts';

/** A variable of a template. One that is used several times is described once. */
export interface TemplateVariable {
  /** As the template spells it. */
  readonly name: string;
  /** The operator of its first use: the empty string for `{name}`. */
  readonly operator: Operator;
  /** Whether any use has a `*`, so that `match` gives a list or a record. */
  readonly explode: boolean;
  /** The most characters that the template keeps, if every use has a prefix like `:3`. */
  readonly maxLength?: number;
  /** Whether `match` always binds it. */
  readonly required: boolean;
}

/** All the slots of one variable. */
export type Uses = [Slot, ...Slot[]];

export function groupByName(slots: readonly Slot[]): Uses[] {
  const groups = new Map<string, Uses>();
  for (const slot of slots) groups.set(slot.name, [...(groups.get(slot.name) ?? []), slot] as Uses);
  return [...groups.values()];
}

export function describeVariable(uses: Uses): TemplateVariable {
  const maxLength = Math.max(...uses.map((slot) => slot.maxLength));
  return {
    name: uses[0].name,
    operator: uses[0].operator,
    explode: uses.some((slot) => slot.explode),
    ...(maxLength < Infinity && { maxLength }),
    required: uses.some((slot) => !leadOf(slot)),
  };
}

/** An ordinary object, unless what it inherits could be taken for one of these variables. */
export function emptyParams<Value>(slots: readonly Slot[]): Record<string, Value> {
  return slots.some((slot) => slot.inherited) ? Object.create(null) : {};
}
