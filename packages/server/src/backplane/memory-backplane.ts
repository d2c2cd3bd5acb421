import type { Backplane, BackplaneListener } from './backplane.ts';
import { MemorySessionStore } from './memory-session-store.ts';

/** The default backplane. Servers in one process that share one behave as replicas. */
export function memoryBackplane(): Backplane {
  const listeners = new Set<BackplaneListener>();
  const sessions = new MemorySessionStore();
  let secrets: string[] | undefined;

  const send = async (message: string): Promise<void> => {
    for (const listener of listeners) listener.message(message);
  };

  return {
    // Made on first use, because workerd allows no randomness while a module loads.
    get secrets() {
      secrets ??= [crypto.randomUUID() + crypto.randomUUID()];
      return secrets;
    },
    sessions,
    publish: send,
    relay: send,
    listen(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
    async close() {
      if (listeners.size === 0) sessions.clear();
    },
  };
}
