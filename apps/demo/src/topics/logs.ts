import type { Module } from '@mcp-resources/server';
import { z } from 'zod';

const LEVELS = ['debug', 'info', 'warning', 'error'] as const;
const NODES = ['store', 'till'] as const;

const ENTRIES = [
  { time: '08:00:02', node: 'till', level: 'info', message: 'Opened for the day' },
  { time: '08:14:40', node: 'store', level: 'debug', message: 'Counted 7 teas' },
  { time: '09:31:15', node: 'store', level: 'warning', message: 'Sencha is running low' },
  { time: '10:05:51', node: 'till', level: 'error', message: 'The printer has no paper' },
  { time: '10:07:09', node: 'till', level: 'info', message: 'The printer is back' },
];

/** Templates. One handler serves a family of URIs, and gets the variables decoded and typed. */
export const logs: Module = (scope) => {
  scope
    .resource('log:///{level}', {
      name: 'Log by level',
      description: 'The sample log lines of one level',
      mimeType: 'text/plain',
      // Without a schema, a misspelt level would read as an empty log.
      params: { level: z.enum(LEVELS) },
      complete: { level: LEVELS },
      read: ({ level }) => `Log level: ${level}\n${linesWhere('level', level)}`,
    })
    .resource('mcp://logs/{node}', {
      name: 'Log by node',
      description: 'The sample log lines of one machine',
      mimeType: 'text/plain',
      params: { node: z.enum(NODES) },
      complete: { node: NODES },
      read: ({ node }, { uri }) =>
        `Logs for ${node}, read from ${uri}\n${linesWhere('node', node)}`,
    })
    // An exact URI wins over a template that also fits it, whichever was added first.
    .resource('mcp://logs/system', {
      name: 'System log',
      description: 'How the whole system is doing',
      mimeType: 'text/plain',
      read: () => 'System is running normally.',
    });
};

function linesWhere(field: 'level' | 'node', value: string): string {
  return ENTRIES.filter((entry) => entry[field] === value)
    .map(({ time, node, level, message }) => `${time} ${node} ${level}: ${message}\n`)
    .join('');
}
