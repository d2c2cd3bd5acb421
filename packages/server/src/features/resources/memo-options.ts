import { checkCount, checkNames } from '../../base/check-options.ts';
import type { Report } from '../../base/errors.ts';
import { isPlainObject } from '../../base/json.ts';
import type { MemoOptions } from './definition.ts';

const SHARERS = ['caller', 'tenant', 'everyone'];

/** A definition's `memo`. Anything else of that name is the definition's own, such as its cache. */
export function memoOf(
  label: string,
  definition: object,
  report: Report,
): Required<MemoOptions> | undefined {
  if (!isPlainObject(definition) || definition.memo === undefined) return undefined;
  const { memo } = definition;
  if (!isPlainObject(memo) || !('ttlMs' in memo)) {
    report(new TypeError(`${label}: memo has no effect unless it is { ttlMs, per? }`));
    return undefined;
  }
  const { ttlMs, per = 'caller' } = memo as Partial<MemoOptions>;
  checkNames('memo.', memo, ['ttlMs', 'per']);
  checkCount('memo.ttlMs', ttlMs, 1);
  if (!SHARERS.includes(per))
    throw new TypeError(`${label}: memo.per is one of ${SHARERS.join(', ')}`);
  return { ttlMs: ttlMs as number, per };
}
