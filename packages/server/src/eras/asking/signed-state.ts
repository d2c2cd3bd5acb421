import { fromBase64, pack, toBase64, unpack } from '@mcp-resources/protocol/wire';
import { invalidParams } from '../../base/errors.ts';
import { canonicalJson } from '../../base/json.ts';

const FORMAT = '1';
const HMAC = { name: 'HMAC', hash: 'SHA-256' };

const encode = (text: string) => new TextEncoder().encode(text);

function importKey(secret: string): Promise<CryptoKey> {
  return crypto.subtle.importKey('raw', encode(secret), HMAC, false, ['sign', 'verify']);
}

/**
 * Signs a value for the client to carry, as `format.payload.signature`. The signature also covers
 * `binding`, which is not sent: the state opens only where the same binding is given again.
 */
export async function seal(
  value: unknown,
  binding: unknown,
  lifeMs: number,
  secret: string,
): Promise<string> {
  const body = `${FORMAT}.${pack({ expiresAt: Date.now() + lifeMs, value })}`;
  const signed = encode(`${body}.${canonicalJson(binding)}`);
  const signature = await crypto.subtle.sign(HMAC, await importKey(secret), signed);
  return `${body}.${toBase64(new Uint8Array(signature))}`;
}

/** The value that `seal` was given. State that is tampered with, borrowed or expired throws -32602. */
export async function unseal(
  state: string,
  binding: unknown,
  secrets: readonly string[],
): Promise<unknown> {
  const [format, payload = '', signature = '', ...rest] = state.split('.', 4);
  // The last digit before the padding has two spare bits, which must be clear.
  if (
    format === FORMAT &&
    rest.length === 0 &&
    /^[A-Za-z\d+/]{42}[AEIMQUYcgkosw048]=$/.test(signature)
  ) {
    const signed = encode(`${format}.${payload}.${canonicalJson(binding)}`);
    for (const secret of secrets) {
      if (
        !(await crypto.subtle.verify(HMAC, await importKey(secret), fromBase64(signature), signed))
      )
        continue;
      const { expiresAt, value } = unpack(payload) as { expiresAt: number; value: unknown };
      if (expiresAt > Date.now()) return value;
      throw invalidParams('The requestState has expired. Make the request again without it.');
    }
  }
  throw invalidParams(
    'Invalid requestState: it was changed, or belongs to another request or caller',
  );
}

/** A short fingerprint of a JSON value. */
export async function digest(value: unknown): Promise<string> {
  const hash = await crypto.subtle.digest('SHA-256', encode(canonicalJson(value)));
  return toBase64(new Uint8Array(hash, 0, 18));
}
