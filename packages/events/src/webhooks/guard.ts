import { lookup as systemLookup } from 'node:dns';
import { isIP, type LookupFunction } from 'node:net';
import ipaddr from 'ipaddr.js';
import type { WebhookOptions } from '../options.ts';

const GLOBAL_UNICAST = ipaddr.IPv6.parseCIDR('2000::/3');

/** Whether an IP address is in none of IANA's special ranges. Those that embed an IPv4 address count as such. */
export function isPublic(address: string): boolean {
  if (!isIP(address) || !ipaddr.isValid(address)) return false;
  const parsed = ipaddr.parse(address);
  const isAssigned = parsed instanceof ipaddr.IPv4 || parsed.match(GLOBAL_UNICAST);
  return isAssigned && parsed.range() === 'unicast';
}

/**
 * The `lookup` for one connection to `url`. The socket connects to what it gives, so no second answer
 * of the DNS can differ. Throws for a URL that holds a refused address, since that is never looked up.
 */
export function guardedLookup(
  url: URL,
  { allowAddress, lookup = systemLookup }: WebhookOptions,
): LookupFunction {
  const refusal = () => new Error(`${url.hostname} has no public address`);
  const admits = (address: string) => isPublic(address) || allowAddress?.(address) === true;
  const literal = url.hostname.replace(/^\[|\]$/g, '');
  if (isIP(literal) && !admits(literal)) throw refusal();

  return (hostname, options, done) =>
    lookup(hostname, { ...options, all: true }, (error, found, family = 0) => {
      if (error) return done(error, []);
      const all = typeof found === 'string' ? [{ address: found, family }] : found;
      let admitted: typeof all;
      try {
        admitted = all.filter(({ address }) => admits(address));
      } catch (fault) {
        return done(fault as Error, []);
      }
      const [first] = admitted;
      if (!first) done(refusal(), []);
      else if (options.all) done(null, admitted);
      else done(null, first.address, first.family);
    });
}
