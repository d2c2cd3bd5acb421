export const CONTENDERS = { floor: 'Floor', tmcp: 'tmcp', sdk: 'Official SDK', ours: 'Ours' };

export type Contender = keyof typeof CONTENDERS;
export type Transport = 'stdio' | 'http' | 'websocket';

export interface Settings {
  /** Fewer and shorter rounds. */
  readonly quick: boolean;
  readonly peers: boolean;
  /** Where our server writes its CPU profiles, if it is to. */
  readonly profileFolder?: string;
}

/** Neither peer serves WebSocket. */
export function contendersOn(transport: Transport, { peers }: Settings): Contender[] {
  return peers && transport !== 'websocket' ? ['floor', 'tmcp', 'sdk', 'ours'] : ['floor', 'ours'];
}
