import { type CellValue, dateToSerial, isDateFormat } from 'hucre';

/** The digits that a spreadsheet keeps. Those beyond are noise, as in 0.1 + 0.2. */
const DIGITS = 15;
const DAY_SECONDS = 86_400;
/** The days before March 1900. So few are a time, unless the format shows a date. */
const MOST_DAYS_OF_A_TIME = 60;
/** What is no code in a number format: quoted or escaped text, a currency, a colour or a condition. */
const LITERAL = /"[^"]*"|[\\_*].|\[(?![hms]+\])[^\]]*\]/gi;
/** How OpenDocument keeps a time. */
const ISO_TIME = /^(-?)PT(\d+)H(\d\d)M(\d\d)(?:\.\d+)?S$/;

/**
 * A cell's value with all its digits, as what its number format says it is: a date, a time, a percentage
 * or a code with leading zeros.
 */
export function cellText(value: CellValue, format: string | undefined, is1904: boolean): string {
  const codes = format?.replace(LITERAL, '');
  if (value instanceof Date) return dateText(value, codes, is1904);
  if (typeof value === 'number') return numberText(value, codes);
  return String(value ?? '').replace(ISO_TIME, '$1$2:$3:$4');
}

function numberText(value: number, codes = ''): string {
  if (codes.includes('%')) return `${numberText(value * 100)}%`;
  if (!Number.isInteger(value)) return String(Number(value.toPrecision(DIGITS)));
  return String(value).padStart(value >= 0 && /^0+$/.test(codes) ? codes.length : 0, '0');
}

function dateText(date: Date, codes: string | undefined, is1904: boolean): string {
  const days = dateToSerial(date, is1904);
  // The library takes a letter in a currency, such as the D in `[$₪-40D]`, for a part of a date.
  if (codes && !isDateFormat(codes) && !codes.includes('[')) return String(Number(days.toFixed(6)));
  const isTime = codes
    ? codes.includes('[') ||
      (/[hs]/i.test(codes) && !/[dy]/i.test(codes) && days < MOST_DAYS_OF_A_TIME)
    : Math.abs(days) < MOST_DAYS_OF_A_TIME;
  if (isTime) return timeText(days);
  const moment = new Date(Math.round(date.getTime() / 1000) * 1000);
  const [day = '', time = ''] = moment.toJSON()?.split(/[T.]/) ?? [];
  return time === '00:00:00' ? day : `${day} ${time}`;
}

function timeText(days: number): string {
  const seconds = Math.round(Math.abs(days) * DAY_SECONDS);
  const parts = [seconds / 3600, (seconds / 60) % 60, seconds % 60].map(Math.floor);
  return (days < 0 ? '-' : '') + parts.map((part) => String(part).padStart(2, '0')).join(':');
}
