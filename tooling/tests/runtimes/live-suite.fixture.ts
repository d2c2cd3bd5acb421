// The live part of the behaviour suite, as a program. Its clients call it over real sockets, so
// each of their requests is one of the runtime's own.
import '../behaviour/asking.test.ts';
import '../behaviour/context.test.ts';
import '../behaviour/instance-access.test.ts';
import '../behaviour/list-changes.test.ts';
import '../behaviour/listen.test.ts';
import '../behaviour/subscriptions.test.ts';
import '../behaviour/watches.test.ts';
import { host } from './own-transport.fixture.ts';
import { failuresOf, tests } from './vitest.fixture.ts';

export default {
  async fetch(request: Request) {
    const { origin, pathname } = new URL(request.url);
    const [, kind, index] = pathname.split('/');
    host.origin = origin;
    if (kind === 'mcp') return host.handlers[index](request);
    if (kind === 'run') return Response.json(await failuresOf(tests[index]));
    return Response.json(tests.map(({ name }) => name));
  },
};
