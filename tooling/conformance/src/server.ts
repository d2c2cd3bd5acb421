import { ResourceServer } from '@mcp-resources/server';
import { skills } from '@mcp-resources/skills';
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
server.mount(await skills(new URL('../skills', import.meta.url)));

const { url } = await serveHttp(server, { port: Number(process.env.PORT || 3000) });
console.log(url);
