import type {
  EnumSchema,
  LegacyTitledEnumSchema,
  NumberSchema,
  PrimitiveSchemaDefinition,
  StringSchema,
} from '@mcp-resources/protocol';
import { make } from './dom.ts';

interface Control {
  element: HTMLElement;
  /** What the user entered, or undefined if it was left empty. */
  value(): string | number | boolean | string[] | undefined;
}

const INPUT_TYPES = { email: 'email', uri: 'url', date: 'date', 'date-time': 'datetime-local' };

/** The control for one property of a question's schema. The browser checks what is entered. */
export function controlFor(schema: PrimitiveSchemaDefinition, required: boolean): Control {
  if (schema.type === 'boolean') {
    const element = make('input', { type: 'checkbox', checked: schema.default ?? false });
    return { element, value: () => element.checked };
  }
  if ('enum' in schema || 'oneOf' in schema || 'items' in schema) return choice(schema, required);
  return schema.type === 'string' ? text(schema, required) : number(schema, required);
}

function text(schema: StringSchema, required: boolean): Control {
  const { format, minLength, maxLength, default: given = '' } = schema;
  const isTime = format === 'date-time';
  const element = make('input', { type: format ? INPUT_TYPES[format] : 'text', required });
  if (isTime) element.step = 'any';
  element.value = isTime ? toLocalTime(given) : given;
  if (minLength !== undefined) element.minLength = minLength;
  if (maxLength !== undefined) element.maxLength = maxLength;
  const typed = () => (isTime ? new Date(element.value).toISOString() : element.value);
  return { element, value: () => (element.value === '' ? undefined : typed()) };
}

/** The browser's field takes a time on the user's own clock, with no zone. */
function toLocalTime(time: string): string {
  const date = new Date(time);
  date.setTime(date.getTime() - date.getTimezoneOffset() * 60_000);
  return date.toJSON()?.slice(0, -1) ?? '';
}

function number(schema: NumberSchema, required: boolean): Control {
  const { type, minimum } = schema;
  const element = make('input', {
    type: 'number',
    step: type === 'integer' ? '1' : 'any',
    // The browser counts its steps from the minimum.
    min: `${(type === 'integer' && minimum ? Math.ceil(minimum) : minimum) ?? ''}`,
    max: `${schema.maximum ?? ''}`,
    value: `${schema.default ?? ''}`,
    required,
  });
  return { element, value: () => (element.value === '' ? undefined : element.valueAsNumber) };
}

function choice(schema: EnumSchema, required: boolean): Control {
  const element = make('select', { multiple: schema.type === 'array' });
  const defaults = [schema.default].flat();
  for (const { const: value, title } of optionsOf(schema)) {
    element.add(make('option', { value, defaultSelected: defaults.includes(value) }, title));
  }
  if (schema.type !== 'array') {
    if (!required) element.add(make('option', { selected: schema.default === undefined }), 0);
    return { element, value: () => (required ? element.value : element.value || undefined) };
  }

  const { minItems = 0, maxItems = element.length } = schema;
  const chosen = () => Array.from(element.selectedOptions, ({ value }) => value);
  const value = () => (required || chosen().length > 0 ? chosen() : undefined);
  const check = () => {
    const count = value()?.length;
    const fits = count === undefined || (count >= minItems && count <= maxItems);
    element.setCustomValidity(fits ? '' : `Choose from ${minItems} to ${maxItems}.`);
  };
  element.onchange = check;
  check();
  return { element, value };
}

function optionsOf(schema: EnumSchema): { const: string; title: string }[] {
  const source = 'items' in schema ? schema.items : schema;
  if ('oneOf' in source) return source.oneOf;
  if ('anyOf' in source) return source.anyOf;
  const { enumNames: titles } = source as LegacyTitledEnumSchema;
  return source.enum.map((value, index) => ({ const: value, title: titles?.[index] ?? value }));
}
