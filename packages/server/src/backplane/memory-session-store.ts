import { setAlarm } from '../alarm.ts';
import type { SessionPolicy, SessionStore, StoredSession } from './backplane.ts';

interface Slot {
  record: string;
  readonly idleMs: number;
  /** When the last hold ends, or ended. */
  activeUntil: number;
  readonly holds: Map<string, number>;
  readonly subscriptions: Map<string, string>;
}

export class MemorySessionStore implements SessionStore {
  /** Least recently used first. */
  readonly #slots = new Map<string, Slot>();
  #cancelSweep: (() => void) | undefined;

  async create(id: string, record: string, { idleMs, max }: SessionPolicy): Promise<boolean> {
    if (this.#slots.size >= max && !this.#evict()) return false;
    const activeUntil = Date.now();
    this.#slots.set(id, {
      record,
      idleMs,
      activeUntil,
      holds: new Map(),
      subscriptions: new Map(),
    });
    this.#sweepAfter(idleMs);
    return true;
  }

  async hold(id: string, holder: string, ms: number): Promise<StoredSession | undefined> {
    const slot = this.#find(id);
    if (!slot) return undefined;
    const now = Date.now();
    slot.holds.set(holder, now + ms);
    for (const [name, until] of slot.holds) if (until <= now) slot.holds.delete(name);
    slot.activeUntil = Math.max(now, ...slot.holds.values());
    this.#slots.delete(id);
    this.#slots.set(id, slot);
    return { record: slot.record, holders: [...slot.holds.keys()] };
  }

  async write(id: string, record: string): Promise<void> {
    const slot = this.#find(id);
    if (slot) slot.record = record;
  }

  async subscribe(
    id: string,
    key: string,
    uri: string,
    max: number,
  ): Promise<'added' | 'known' | 'full'> {
    const subscriptions = this.#find(id)?.subscriptions;
    if (!subscriptions || subscriptions.has(key)) return 'known';
    if (subscriptions.size >= max) return 'full';
    subscriptions.set(key, uri);
    return 'added';
  }

  async unsubscribe(id: string, key: string): Promise<void> {
    this.#find(id)?.subscriptions.delete(key);
  }

  async subscriptions(id: string): Promise<string[]> {
    return [...(this.#find(id)?.subscriptions.values() ?? [])];
  }

  /** Memory loses nothing by accident, so a session that is missing has ended. */
  async restore(id: string): Promise<boolean> {
    return this.#find(id) !== undefined;
  }

  async delete(id: string): Promise<void> {
    this.#slots.delete(id);
    if (this.#slots.size === 0) this.clear();
  }

  clear(): void {
    this.#slots.clear();
    this.#cancelSweep?.();
    this.#cancelSweep = undefined;
  }

  #find(id: string): Slot | undefined {
    const slot = this.#slots.get(id);
    if (!slot || slot.activeUntil + slot.idleMs > Date.now()) return slot;
    this.#slots.delete(id);
    return undefined;
  }

  #evict(): boolean {
    const now = Date.now();
    for (const [id, slot] of this.#slots)
      if (slot.activeUntil <= now) return this.#slots.delete(id);
    return false;
  }

  #sweepAfter(ms: number): void {
    this.#cancelSweep ??= setAlarm(ms, () => {
      this.#cancelSweep = undefined;
      for (const id of this.#slots.keys()) this.#find(id);
      if (this.#slots.size > 0) this.#sweepAfter(ms);
    });
  }
}
