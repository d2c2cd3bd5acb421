import type { Delegate, DelegateCaller, Module } from '@mcp-resources/server';
import { LISTS } from './catalog.ts';
import { Instance } from './instance.ts';
import { keyOf } from './key.ts';
import { isUnhandled } from './link.ts';
import { type FromSdkOptions, type Settings, toSettings } from './options.ts';
import { Pool } from './pool.ts';
import { prefixIn, withoutPrefix, withPrefix } from './prefix.ts';
import { probe } from './probe.ts';
import type { SdkFactory } from './sdk-server.ts';
import { Watches } from './watches.ts';

export async function bridge(create: SdkFactory, options: FromSdkOptions): Promise<Module> {
  if (typeof create !== 'function') {
    throw new TypeError(
      'fromSdk takes a function that makes a new McpServer, since each caller gets one',
    );
  }
  const settings = toSettings(options);
  const names = await probe(create, settings.prefix);

  return (scope) => {
    const report = (error: unknown) => scope.report(error);
    const open = (caller: DelegateCaller, leavePool: () => void) =>
      Instance.open(create, caller, authInfoOf(caller, settings), {
        report,
        onClosed() {
          leavePool();
          watches.closed(caller);
        },
      });
    // A function that is handed the caller may keep its token, which must not outlast a renewal.
    const tokenOf = (caller: DelegateCaller) =>
      create.length > 0 ? authInfoOf(caller, settings)?.token : undefined;
    const pool = new Pool(
      {
        open,
        keyOf: (caller) => keyOf(caller, tokenOf(caller)),
        isConnected: (caller) => caller.hasConnection || watches.has(caller),
      },
      settings,
    );
    const watches: Watches = new Watches({
      pool,
      report,
      authInfoOf: (caller) => authInfoOf(caller, settings),
    });
    scope.delegate({ names, ...delegateTo(pool, watches, settings) });
    return () => pool.close();
  };
}

function delegateTo(pool: Pool, watches: Watches, settings: Settings): Delegate {
  const { prefix } = settings;
  const use: Pool['use'] = (caller, signal, action) =>
    pool.use(caller, signal, async (instance) => {
      await watches.moveTo(instance, caller);
      return action(instance);
    });
  return {
    find(list, name, { caller, signal }) {
      const start = prefixIn(list, prefix);
      if (!name.startsWith(start)) return undefined;
      const asker = { authInfo: authInfoOf(caller, settings), signal };
      return use(caller, signal, ({ catalog }) =>
        catalog.find(list, name.slice(start.length), asker),
      );
    },

    handle({ method, params: given, nested }, context) {
      const { caller, signal } = context;
      const asker = { authInfo: authInfoOf(caller, settings), signal };
      // The server does not offer tasks, so the protocol has it ignore a request for one.
      const { task, ...params } = withoutPrefix(prefix, method, given);
      let hasInstance = false;
      const answer = use(caller, signal, async (instance) => {
        hasInstance = true;
        try {
          const result = await instance.request({ ...asker, method, params, context }, !nested);
          return withPrefix(prefix, method, result);
        } catch (error) {
          const isNotItsOwn =
            method === 'resources/read'
              ? await instance.catalog.isMiss(params.uri as string, error, asker)
              : isUnhandled(error) && method !== 'tools/call' && method !== 'prompts/get';
          if (isNotItsOwn) return undefined;
          throw error;
        }
      });
      if (!Object.values(LISTS).some((list) => list.method === method)) return answer;
      // The server lists the rest, and the caller is told to look again once there is an instance.
      return answer.catch((error) => {
        if (!hasInstance && !signal.aborted) watches.retry(caller);
        throw error;
      });
    },

    watch: (uri, { caller, signal }) => watches.add(uri, caller, signal),
  };
}

function authInfoOf({ auth }: DelegateCaller, { authInfo }: Settings) {
  return auth && authInfo(auth);
}
