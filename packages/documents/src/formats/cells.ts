import type { CellValue } from 'hucre';

interface NumberFormat {
  readonly id?: number;
  readonly code?: string;
  readonly is1904?: boolean;
}

/** The digits that a spreadsheet keeps. Those beyond are noise, as in 0.1 + 0.2. */
const DIGITS = 15;
const DAY_MS = 86_400_000;
/** The last day of the year 9999. */
const LAST_DAY = 2_958_465;
/** So many days are a date after 1927, even if the format shows only the time of day. */
const MOST_DAYS_OF_A_TIME = 10_000;
/** The formats that a file names only by their number, each as one of its kind. */
const BUILT_IN = new Map(
  Object.entries({
    '0%': [9, 10],
    y: [14, 15, 16, 17, 22, 27, 28, 29, 30, 31, 36, 50, 51, 52, 53, 54, 55, 56, 57, 58],
    h: [18, 19, 20, 21, 32, 33, 34, 35, 45],
    '[h]': [46],
    's.0': [47],
  }).flatMap(([code, ids]) => ids.map((id) => [id, code])),
);
/** What is no code in a number format: text, a currency, a colour, a condition, or a name for General. */
const LITERAL = /"[^"]*"|[\\_*].|\[(?![hms]+\])[^\]]*\]|Standard/gi;
/** A digit of a number, and not of a second's fraction. */
const DIGIT = /[#?]|(?<![s\]][.,]0*)0/i;
/** How OpenDocument keeps a time. */
const ISO_TIME = /^(-?)PT(\d+)H(\d\d)M(\d\d)(?:\.\d+)?S$/;

/** Only OpenDocument keeps dates and times as such. Elsewhere they are numbers. */
export function cellText(value: CellValue | undefined): string {
  if (value instanceof Date) return dateText(value.getTime());
  return String(value ?? '').replace(ISO_TIME, '$1$2:$3:$4');
}

/**
 * A number with all its digits, as what its format says it is: a date, a time, a percentage or a code with
 * leading zeros. In any other format it is the plain number.
 */
export function numberText(value: number, { id = 0, code, is1904 }: NumberFormat): string {
  const [codes = ''] = (code ?? BUILT_IN.get(id) ?? '').replace(LITERAL, '').split(';');
  if (/[dmyhs]/i.test(codes) && !DIGIT.test(codes) && Math.abs(value) <= LAST_DAY) {
    const isClock = /[hs]/i.test(codes) && !/y|mmm/i.test(codes);
    if (codes.includes('[') || (isClock && value < MOST_DAYS_OF_A_TIME))
      return timeText(value, codes.includes('0'));
    if (is1904) return dateText(Date.UTC(1904, 0, 1) + value * DAY_MS);
    // Day 0 is no date, and Excel counts a 29 February 1900.
    if (value >= 0 && value < 1) return timeText(value, false);
    return dateText(Date.UTC(1899, 11, value > 0 && value < 60 ? 31 : 30) + value * DAY_MS);
  }
  if (codes.includes('%')) return `${plain(value * 100)}%`;
  const isCode = Number.isInteger(value) && value >= 0 && /^0+$/.test(codes);
  return plain(value).padStart(isCode ? codes.length : 0, '0');
}

function plain(value: number): string {
  return String(Number.isInteger(value) ? value : Number(value.toPrecision(DIGITS)));
}

function dateText(ms: number): string {
  const [day = '', time = ''] = new Date(Math.round(ms / 1000) * 1000).toJSON().split(/[T.]/);
  return time === '00:00:00' ? day : `${day} ${time}`;
}

function timeText(days: number, hasFraction: boolean): string {
  const step = hasFraction ? 1 : 1000;
  const ms = Math.round((Math.abs(days) * DAY_MS) / step) * step;
  const parts = [ms / 3_600_000, (ms / 60_000) % 60, (ms / 1000) % 60].map(Math.floor);
  const clock = parts.map((part) => String(part).padStart(2, '0')).join(':');
  return (days < 0 ? '-' : '') + clock + String((ms % 1000) / 1000).slice(1);
}
