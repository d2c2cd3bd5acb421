import { type Module, ResourceError } from '@mcp-resources/server';
import { z } from 'zod';
import { type Database, STATUSES } from '../database.ts';
import { ORDER, ORDER_SEARCH, orderId } from './orders.ts';

/** A tool that changes a record and tells its subscribers, and a prompt that embeds one. */
export const orderActions =
  (database: Database): Module =>
  (scope) => {
    scope.tool('set_order_status', {
      description: 'Moves an order to another status',
      input: z.object({ id: orderId, status: z.enum(STATUSES) }),
      annotations: { idempotentHint: true },
      call: async ({ id, status }, { link }) => {
        const sql = 'UPDATE orders SET status = ? WHERE id = ?';
        const { rowsAffected } = await database.execute(sql, [status, id]);
        if (rowsAffected === 0) throw new ResourceError(`There is no order ${id}`);

        await scope.forAll().notifyMatching(ORDER, { id });
        await scope.forAll().notifyMatching(ORDER_SEARCH);
        return [`Order ${id} is now ${status}.`, await link(ORDER, { id })];
      },
    });

    scope.prompt('write_to_customer', {
      description: 'Drafts a message about an order',
      arguments: z.object({ id: orderId.describe("The order's number") }),
      get: async ({ id }, { embed }) => [
        await embed(ORDER, { id }),
        'Write two friendly lines that tell the customer where this order stands.',
      ],
    });
  };
