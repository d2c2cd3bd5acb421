import assert from 'node:assert/strict';
import { Router } from '@mcp-resources/uri-template';
import FindMyWay from 'find-my-way';
import { OURS } from './libraries.ts';
import { asReceived, elapsedMs, type Rates, race } from './timing.ts';

/** Look-ups spread evenly over all the templates of one router. */
export interface RoutingFigures {
  readonly shape: string;
  readonly templates: number;
  /** The time that our router took to add them all. */
  readonly loadMs: number;
  readonly rates: Rates;
  /** Our rate over find-my-way's, on the same routes written as plain paths. */
  readonly ratio: number;
}

const PEER = 'find-my-way';

/** `N` is each template's number. The last has no variables. */
const SHAPES = ['app://tableN/{id}', 'app://{tenant}/tableN/{id}', 'app://pages/N'];

export function measureRouting(): RoutingFigures[] {
  return SHAPES.flatMap((shape) => [100, 10_000].map((count) => measure(shape, count)));
}

function measure(shape: string, templates: number): RoutingFigures {
  const sources = Array.from({ length: templates }, (_, n) => shape.replace('N', `${n}`));
  const asPath = (text: string): string => text.replace('app:/', '');

  const ours = new Router<number>();
  const loadMs = elapsedMs(() => sources.map((source, n) => ours.add(source, n)));
  const peer = FindMyWay();
  for (const [n, source] of sources.entries()) {
    peer.on('GET', asPath(source).replace(/\{(\w+)\}/g, ':$1'), () => {}, { n });
  }

  const requests = asReceived(
    Array.from({ length: 10_000 }, (_, index) => {
      // A prime stride visits every template, in an order that no cache can follow.
      const n = (index * 7919) % templates;
      const uri = `${sources[n]}`.replace('{tenant}', 'acme').replace('{id}', `${index}`);
      return { n, uri, path: asPath(uri) };
    }),
  );
  for (const { n, uri, path } of requests) {
    const [found, expected] = [ours.match(uri), peer.find('GET', path)];
    assert.deepEqual([found?.value, expected?.store.n], [n, n]);
    assert.deepEqual(found?.params, { ...expected?.params });
  }

  const rates = race<{ uri: string; path: string }>(
    { [OURS]: ({ uri }) => ours.match(uri), [PEER]: ({ path }) => peer.find('GET', path) },
    requests,
  );
  return { shape, templates, loadMs, rates, ratio: (rates[OURS] ?? 0) / (rates[PEER] ?? 0) };
}
