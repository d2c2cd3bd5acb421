import { setAlarm } from '../base/alarm.ts';
import { overLimit, subscriptionSize } from '../base/quota.ts';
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
  #bytes = 0;
  #mostBytes = Number.POSITIVE_INFINITY;

  async create(id: string, record: string, policy: SessionPolicy): Promise<boolean> {
    const { idleMs, max, subscriptionBytes = this.#mostBytes } = policy;
    this.#mostBytes = subscriptionBytes;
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
    this.#find(id)?.holds.set(holder, Date.now() + ms);
    return this.touch(id);
  }

  /** Reads a session at once, and counts that as its latest use. */
  touch(id: string): StoredSession | undefined {
    const slot = this.#find(id);
    if (!slot) return undefined;
    const now = Date.now();
    const holders: string[] = [];
    slot.activeUntil = now;
    for (const [name, until] of slot.holds) {
      if (until <= now) slot.holds.delete(name);
      else holders.push(name);
      slot.activeUntil = Math.max(slot.activeUntil, until);
    }
    this.#slots.delete(id);
    this.#slots.set(id, slot);
    return { record: slot.record, holders };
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
    if (this.#bytes + subscriptionSize(uri) > this.#mostBytes) {
      throw overLimit({ subscriptionBytes: this.#mostBytes }, 'subscriptionBytes');
    }
    this.#bytes += subscriptionSize(uri);
    subscriptions.set(key, uri);
    return 'added';
  }

  async unsubscribe(id: string, key: string): Promise<void> {
    const subscriptions = this.#find(id)?.subscriptions;
    const uri = subscriptions?.get(key);
    if (uri !== undefined) this.#bytes -= subscriptionSize(uri);
    subscriptions?.delete(key);
  }

  async subscriptions(id: string): Promise<string[]> {
    return [...(this.#find(id)?.subscriptions.values() ?? [])];
  }

  /** Memory loses nothing by accident, so a session that is missing has ended. */
  async restore(id: string): Promise<boolean> {
    return this.#find(id) !== undefined;
  }

  async delete(id: string): Promise<void> {
    this.#drop(id);
    if (this.#slots.size === 0) this.clear();
  }

  clear(): void {
    this.#slots.clear();
    this.#bytes = 0;
    this.#cancelSweep?.();
    this.#cancelSweep = undefined;
  }

  #find(id: string): Slot | undefined {
    const slot = this.#slots.get(id);
    if (!slot || slot.activeUntil + slot.idleMs > Date.now()) return slot;
    this.#drop(id);
    return undefined;
  }

  #drop(id: string): boolean {
    for (const uri of this.#slots.get(id)?.subscriptions.values() ?? [])
      this.#bytes -= subscriptionSize(uri);
    return this.#slots.delete(id);
  }

  #evict(): boolean {
    const now = Date.now();
    for (const [id, slot] of this.#slots) if (slot.activeUntil <= now) return this.#drop(id);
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
