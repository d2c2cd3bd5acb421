import { createServer } from 'node:http';
import {
  localhostHostValidation,
  localhostOriginValidation,
  toNodeHandler,
} from '@modelcontextprotocol/node';
import { createMcpHandler } from '@modelcontextprotocol/server';
import { listenOnLoopback } from '../servers/control.ts';
import { createMcpServer } from '../servers/sdk.ts';

const validateHost = localhostHostValidation();
const validateOrigin = localhostOriginValidation();
// The default of 1,024 streams is too few for the memory section.
const handler = toNodeHandler(createMcpHandler(createMcpServer, { maxSubscriptions: 10_000 }));

listenOnLoopback(
  createServer((request, response) => {
    if (validateHost(request, response) && validateOrigin(request, response))
      void handler(request, response);
  }),
);
