/** The character that opens an expression, or the empty string for a simple one. */
export type OperatorSymbol = '' | '+' | '#' | '.' | '/' | ';' | '?' | '&';

/** How an operator writes its variables: one column of the table in RFC 6570, appendix A. */
export interface Operator {
  readonly symbol: OperatorSymbol;
  /** Written before the first variable that has a value. */
  readonly lead: string;
  readonly separator: string;
  /** Writes `name=value`. */
  readonly named: boolean;
  /** Writes query parameters, which keep their `=` when empty. */
  readonly query: boolean;
  /** Lets reserved characters and escapes through. */
  readonly reserved: boolean;
}

function operator(symbol: OperatorSymbol, separator: string): Operator {
  return {
    symbol,
    lead: symbol === '+' ? '' : symbol,
    separator,
    named: separator === '&' || separator === ';',
    query: separator === '&',
    reserved: symbol === '+' || symbol === '#',
  };
}

export const SIMPLE = operator('', ',');

export const OPERATORS: readonly Operator[] = [
  operator('+', ','),
  operator('#', ','),
  operator('.', '.'),
  operator('/', '/'),
  operator(';', ';'),
  operator('?', '&'),
  operator('&', '&'),
];
