/*
 * Every script gets the same keys:
 *   session        a hash of `record`, `idleMs` and one `hold:<holder>` for each hold, with its end
 *   subscriptions  a hash of URIs by key
 *   index          all sessions, scored by when their last hold ends or ended
 *   ended          deleted sessions, scored by when, so that none is restored
 * The first argument is the session's id. Times come from Redis, so replicas' clocks do not matter.
 *
 * At `maxmemory` Redis refuses a script only if its first write is one that adds. So the order of
 * writes decides what goes on: new sessions and subscriptions do not, and existing sessions do.
 */

/** A replica that is cut off for longer than this could put a deleted session back. */
const TOMBSTONE_MS = 24 * 60 * 60_000;
const MOST_TOMBSTONES = 100_000;

const NAMES = `
local session, subscriptions, index, ended = unpack(KEYS)
local id = ARGV[1]`;

const NOW = `
local time = redis.call('TIME')
local now = time[1] * 1000 + time[2] / 1000`;

const KEEP = `
local function keep(activeUntil, idleMs)
  local function expire(key, from) redis.call('PEXPIRE', key, math.ceil(from - now + idleMs)) end
  redis.call('ZADD', index, activeUntil, id)
  expire(session, activeUntil)
  expire(subscriptions, activeUntil)
  expire(index, redis.call('ZRANGE', index, -1, -1, 'WITHSCORES')[2])
end`;

const MAKE_ROOM = `
local function makeRoom(idleMs, max)
  redis.call('ZREMRANGEBYSCORE', index, '-inf', now - idleMs)
  if redis.call('ZCARD', index) < tonumber(max) then return true end
  local idlest = redis.call('ZRANGEBYSCORE', index, '-inf', now, 'LIMIT', 0, 1)[1]
  if not idlest then return false end
  redis.call('ZREM', index, idlest)
  redis.call('UNLINK', session:sub(1, -#id - 1) .. idlest, subscriptions:sub(1, -#id - 1) .. idlest)
  return true
end`;

export const CREATE = `${NAMES}${NOW}${KEEP}${MAKE_ROOM}
local record, idleMs, max = ARGV[2], ARGV[3], ARGV[4]
redis.call('HSET', session, 'record', record, 'idleMs', idleMs)
if not makeRoom(idleMs, max) then
  redis.call('UNLINK', session)
  return 0
end
keep(now, idleMs)
return 1`;

export const HOLD = `${NAMES}${NOW}${KEEP}
local holder, ms = ARGV[2], ARGV[3]
local record, idleMs = unpack(redis.call('HMGET', session, 'record', 'idleMs'))
if not record then return false end
redis.call('HDEL', session, 'hold:' .. holder)
redis.call('HSET', session, 'hold:' .. holder, now + ms)
local fields, holders, activeUntil = redis.call('HGETALL', session), {}, now
for i = 1, #fields, 2 do
  if fields[i]:sub(1, 5) == 'hold:' then
    local ends = tonumber(fields[i + 1])
    if ends > now then holders[#holders + 1] = fields[i]:sub(6) else redis.call('HDEL', session, fields[i]) end
    activeUntil = math.max(activeUntil, ends)
  end
end
keep(activeUntil, idleMs)
return {record, holders}`;

export const WRITE = `${NAMES}
if redis.call('EXISTS', session) == 1 then redis.call('HSET', session, 'record', ARGV[2]) end`;

export const SUBSCRIBE = `${NAMES}
local key, uri, max = ARGV[2], ARGV[3], tonumber(ARGV[4])
local ttl = redis.call('PTTL', session)
if ttl < 0 or redis.call('HEXISTS', subscriptions, key) == 1 then return 'known' end
if redis.call('HLEN', subscriptions) >= max then return 'full' end
redis.call('HSET', subscriptions, key, uri)
redis.call('PEXPIRE', subscriptions, ttl)
return 'added'`;

/** After the fifth argument come the subscriptions, as key and URI. */
export const RESTORE = `${NAMES}${NOW}${KEEP}${MAKE_ROOM}
local record, idleMs, max, mayBeStale = ARGV[2], ARGV[3], ARGV[4], ARGV[5] == 'true'
if redis.call('ZSCORE', ended, id) then return 0 end
if redis.call('EXISTS', session) == 0 then
  makeRoom(idleMs, max)
  redis.call('HSET', session, 'record', record, 'idleMs', idleMs)
  keep(now, idleMs)
elseif not mayBeStale then
  return 1
end
for i = 6, #ARGV, 2 do redis.call('HSETNX', subscriptions, ARGV[i], ARGV[i + 1]) end
redis.call('PEXPIRE', subscriptions, redis.call('PTTL', session))
return 1`;

export const DELETE = `${NAMES}${NOW}
redis.call('UNLINK', session, subscriptions)
redis.call('ZREM', index, id)
redis.call('ZADD', ended, now, id)
redis.call('ZREMRANGEBYSCORE', ended, '-inf', now - ${TOMBSTONE_MS})
redis.call('ZREMRANGEBYRANK', ended, 0, -${MOST_TOMBSTONES + 1})
redis.call('PEXPIRE', ended, ${TOMBSTONE_MS})`;
