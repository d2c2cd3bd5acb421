import { ErrorCode, json, type Module, ResourceError } from '@mcp-resources/server';
import { z } from 'zod';
import { type Database, STATUSES } from '../database.ts';

export const ORDER = 'db://orders/{id}';
export const ORDER_SEARCH = 'db://orders{?status,limit}';

export const orderId = z.coerce.number().int().positive();

/** Database records. Whatever a client sends reaches SQL as a bound parameter. */
export const orders =
  (database: Database): Module =>
  (scope) => {
    const select = async (sql: string, ...args: (string | number | null)[]) =>
      (await database.execute(sql, args)).rows;

    scope.resource(ORDER, {
      name: 'Order',
      description: 'One order, by its number',
      mimeType: 'application/json',
      tool: 'get_order',
      params: { id: orderId },
      read: async ({ id }) => {
        const [order] = await select('SELECT * FROM orders WHERE id = ?', id);
        return order && json(order);
      },
      // The cursor is the last id of the page before, so a late page costs no more than the first.
      list: async ({ cursor = '0', limit }) => {
        if (!/^\d{1,15}$/.test(cursor)) {
          throw new ResourceError('Invalid cursor', { code: ErrorCode.InvalidParams });
        }
        const sql = 'SELECT id, tea FROM orders WHERE id > ? ORDER BY id LIMIT ?';
        const rows = await select(sql, Number(cursor), limit + 1);
        const page = rows.slice(0, limit);
        return {
          resources: page.map(({ id, tea }) => ({
            params: { id: Number(id) },
            name: `Order ${id}`,
            description: `An order of ${tea}`,
          })),
          nextCursor: rows.length > limit ? String(page.at(-1)?.id) : undefined,
        };
      },
      complete: {
        id: async (typed) => {
          const sql = 'SELECT id FROM orders WHERE instr(id, ?) = 1 ORDER BY id LIMIT 100';
          return (await select(sql, typed)).map(({ id }) => Number(id));
        },
      },
    });

    scope.resource(ORDER_SEARCH, {
      name: 'Order search',
      description: 'The newest orders, of one status or of all',
      mimeType: 'application/json',
      params: {
        status: z.enum(STATUSES).optional(),
        limit: z.coerce.number().int().min(1).max(100).default(5),
      },
      complete: { status: STATUSES },
      read: async ({ status = null, limit }) => {
        const sql =
          'SELECT * FROM orders WHERE status = coalesce(?, status) ORDER BY id DESC LIMIT ?';
        return json(await select(sql, status, limit));
      },
    });
  };
