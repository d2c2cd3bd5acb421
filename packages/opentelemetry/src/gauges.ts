import type { ResourceServer, ServerStatus } from '@mcp-resources/server';
import type { Meter, ObservableCallback } from '@opentelemetry/api';

const GAUGES: [name: string, unit: string, read: (status: ServerStatus) => number | boolean][] = [
  ['requests_in_flight', '{request}', (status) => status.requestsInFlight],
  ['subscriptions', '{subscription}', (status) => status.subscriptions],
  ['watches', '{watch}', (status) => status.watches],
  ['backplane.up', '', (status) => status.backplane === 'up'],
  ['closing', '', (status) => status.closing],
];

/** Reports the server's status, and gives the function that stops this. */
export function addGauges(meter: Meter, server: ResourceServer): () => void {
  const removals = GAUGES.map(([name, unit, read]) => {
    const gauge = meter.createObservableGauge(`mcp_resources.${name}`, { unit });
    const callback: ObservableCallback = (result) => result.observe(Number(read(server.status())));
    gauge.addCallback(callback);
    return () => gauge.removeCallback(callback);
  });
  return () => {
    for (const remove of removals) remove();
  };
}
