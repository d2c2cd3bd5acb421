/**
 * The settings that decide how values are written as text. The time zone and the order of day and
 * month stay the database's own, since they also decide what a view or a policy works out.
 */
export const OUTPUT_SETTINGS = {
  datestyle: 'ISO',
  intervalstyle: 'iso_8601',
  extra_float_digits: '3',
  bytea_output: 'hex',
};

/** A string constant that means the same whatever `standard_conforming_strings` says. */
export function literal(text: string): string {
  const quoted = `'${text.replace(/['\\]/g, '$&$&')}'`;
  return text.includes('\\') ? `E${quoted}` : quoted;
}
