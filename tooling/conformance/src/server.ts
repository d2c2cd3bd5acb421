import { ResourceServer } from '@mcp-resources/server';
import { serveHttp } from '@mcp-resources/transport-http/node';
import { addForms } from './forms.ts';
import { addPrompts } from './prompts.ts';
import { addQuestions } from './questions.ts';
import { addResources } from './resources.ts';
import { addSchemas } from './schemas.ts';
import { addTools } from './tools.ts';
import { addTriggers } from './triggers.ts';

const server = new ResourceServer({ name: 'conformance-fixture', version: '1.0.0' });
addResources(server);
addTools(server);
addSchemas(server);
addQuestions(server);
addForms(server);
addPrompts(server);
addTriggers(server);

const { url } = await serveHttp(server, { port: Number(process.env.PORT || 3000) });
console.log(url);
