import { UsageError } from '../messages.ts';

/** The parts of a URL, by libpq's names for them. A parameter overrides the part of its name. */
export type Connection = Readonly<Partial<Record<(typeof HONOURED)[number], string>>>;

const HONOURED = [
  'user',
  'password',
  'host',
  'port',
  'dbname',
  'schema',
  'options',
  'application_name',
  'connect_timeout',
  'channel_binding',
  'sslmode',
  'sslrootcert',
  'sslcrl',
  'sslcert',
  'sslkey',
  'sslpassword',
  'sslnegotiation',
] as const;

/** What other clients and providers put in a URL, and which changes neither the rows nor their safety. */
const HARMLESS =
  /^(keepalives\w*|tcp_user_timeout|target_session_attrs|fallback_application_name|client_encoding|sslcompression|sslsni|uselibpqcompat|pgbouncer|supa|connection_limit|pool_timeout|socket_timeout|statement_cache_size|(statement|lock|query|idle_in_transaction_session)_timeout)=|^gssencmode=(disable|prefer)$/;

/** The ways in which `pg` says the same. */
const SYNONYMS: Record<string, string | undefined> = {
  'ssl=true': 'sslmode=require',
  'ssl=1': 'sslmode=require',
  'ssl=0': 'sslmode=disable',
  'ssl=false': 'sslmode=disable',
  'ssl=no-verify': 'sslmode=require',
  'sslmode=no-verify': 'sslmode=require',
};

const URL_PARTS =
  /^postgres(?:ql)?:\/\/(?:([^:/?#]*)(?::([^/?#]*))?@)?(?:\[([\da-f:.]+)\]|([^:,/?#@[\]\s]*))(?::(\d{1,5}))?(?:\/([^?#@]*))?(?:\?(\w+=[^#]*))?$/i;

/** Reads a URL as `psql` would. No error quotes a value, which may be a piece of an unescaped password. */
export function parseUrl(url: string): Connection {
  const parts = URL_PARTS.exec(url);
  if (!parts) {
    throw new UsageError(
      'The Postgres URL must look like postgres://user@host:5432/database. In a password, write / ? # % as %2F %3F %23 %25.',
    );
  }
  const [, user, password, address, host = address, port, dbname, query = ''] = parts;
  const parameters = query.split('&').filter((text) => text && !HARMLESS.test(text));
  // A mode that is named outright wins over `ssl=`.
  const isShorthand = (text: string) => Number(text.startsWith('ssl='));
  parameters.sort((a, b) => isShorthand(b) - isShorthand(a));
  const entries = [
    ...Object.entries({ user, password, host, port, dbname }),
    ...parameters.map(toEntry),
  ];
  return Object.fromEntries(
    entries.flatMap(([name, text]) => (text ? [[name, decode(text)]] : [])),
  );
}

function toEntry(parameter: string): [string, string] {
  const [name = '', ...value] = (SYNONYMS[parameter] ?? parameter).split('=');
  if (HONOURED.some((known) => known === name)) return [name, value.join('=')];
  const which = /^[a-z_]+$/i.test(name) && value.length > 0 ? name : 'that is not name=value';
  throw new UsageError(
    `The Postgres URL has a parameter ${which}, which is not supported. Use ${HONOURED.join(', ')}.`,
  );
}

/** A text with a bare `%` was not escaped at all. */
function decode(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
