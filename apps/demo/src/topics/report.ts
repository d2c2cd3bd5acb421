import { setTimeout as sleep } from 'node:timers/promises';
import type { Context, Module } from '@mcp-resources/server';
import { type Database, STATUSES } from '../database.ts';

/** A slow read that asks a question, logs, reports progress and can be cancelled. */
export const report =
  (database: Database): Module =>
  (scope) => {
    scope.resource('mcp://reports/orders', {
      name: 'Order report',
      description: 'The weight of tea at each status. It asks for a unit, and takes a moment.',
      mimeType: 'text/plain',
      read: async (_params, context) => {
        // Ask first: on revision 2026-07-28, whatever comes before a question runs again after it.
        const unit = await askForUnit(context);
        context.log('info', `Weighing the orders in ${unit}`);

        const lines: string[] = [];
        for (const status of STATUSES) {
          await sleep(200, undefined, { signal: context.signal }); // Stands for a slow query.
          const sql = 'SELECT total(grams) AS grams FROM orders WHERE status = ?';
          const grams = Number((await database.execute(sql, [status])).rows[0]?.grams);
          lines.push(`${status}: ${unit === 'kg' ? grams / 1000 : grams} ${unit}`);
          context.progress(lines.length, STATUSES.length, `Weighed the ${status} orders`);
        }
        return lines.join('\n');
      },
    });
  };

/** Gives grams where the user declines, or the client cannot show a form. */
async function askForUnit({ client, elicit }: Context): Promise<'g' | 'kg'> {
  const { elicitation } = client.capabilities;
  if (!elicitation || (elicitation.url && !elicitation.form)) return 'g';

  const { content } = await elicit('unit', {
    message: 'Which unit should the report use?',
    requestedSchema: {
      type: 'object',
      properties: { unit: { type: 'string', enum: ['g', 'kg'] } },
      required: ['unit'],
    },
  });
  return content?.unit === 'kg' ? 'kg' : 'g';
}
