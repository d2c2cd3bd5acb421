import app from './app.fixture.ts';

const onListen = ({ port }) => console.log(JSON.stringify({ port }));
Deno.serve({ hostname: '127.0.0.1', port: 0, onListen }, app.fetch);
