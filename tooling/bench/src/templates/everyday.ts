import assert from 'node:assert/strict';
import { UriTemplate } from '@mcp-resources/uri-template';
import { LIBRARIES, OURS, type Parsed, type Values } from './libraries.ts';
import { asReceived, type Rates, race } from './timing.ts';

/** One operation on one template. */
export interface EverydayFigures {
  readonly template: string;
  readonly rates: Rates;
  readonly fastestPeer: string;
  /** Our rate over the fastest peer's. */
  readonly ratio: number;
  /** Our rate over that of code written by hand for this one template. */
  readonly shareOfLimit: number;
}

interface Case {
  readonly source: string;
  values(n: number): Values;
  expandByHand(values: Values): string;
  matchByHand(uri: string): Values | null;
}

const BY_HAND = 'by hand';

const encode = (text = ''): string => encodeURIComponent(text);
const decode = (text = ''): string => (text.includes('%') ? decodeURIComponent(text) : text);

const CASES: readonly Case[] = [
  {
    source: 'users://{id}/profile',
    values: (n) => ({ id: `${10_000 + n}` }),
    expandByHand: ({ id }) => `users://${encode(id)}/profile`,
    matchByHand(uri) {
      const found = /^users:\/\/([^/?#]+)\/profile$/.exec(uri);
      return found && { id: decode(found[1]) };
    },
  },
  {
    source: 'file:///{+path}',
    values: (n) => ({ path: `docs/guides/chapter-${n}.md` }),
    expandByHand: ({ path = '' }) => `file:///${encodeURI(path)}`,
    matchByHand(uri) {
      const found = /^file:\/\/\/([^?#]*)$/.exec(uri);
      return found && { path: decode(found[1]) };
    },
  },
  {
    source: 'repo://{owner}/{name}/issues/{number}',
    values: (n) => ({ owner: 'acme', name: `widget-${n}`, number: `${n * 7}` }),
    expandByHand: ({ owner, name, number }) =>
      `repo://${encode(owner)}/${encode(name)}/issues/${encode(number)}`,
    matchByHand(uri) {
      const found = /^repo:\/\/([^/?#]+)\/([^/?#]+)\/issues\/([^/?#]+)$/.exec(uri);
      return found && { owner: decode(found[1]), name: decode(found[2]), number: decode(found[3]) };
    },
  },
  {
    source: 'search://items{?q,limit}',
    values: (n) => ({ q: `lamp${n}`, limit: '20' }),
    expandByHand: ({ q, limit }) => `search://items?q=${encode(q)}&limit=${encode(limit)}`,
    matchByHand(uri) {
      const found = /^search:\/\/items\?q=([^&#]*)&limit=([^&#]*)$/.exec(uri);
      return found && { q: decode(found[1]), limit: decode(found[2]) };
    },
  },
];

export function measureMatch(): EverydayFigures[] {
  return CASES.map((each) => {
    const samples = samplesOf(each);
    const contenders = contendersFor(each.source, 'match', each.matchByHand);
    for (const [name, match] of Object.entries(contenders)) {
      for (const { uri, values } of samples) assert.deepEqual({ ...match(uri) }, values, name);
    }
    const uris = samples.map(({ uri }) => uri);
    return figuresOf(each, race(contenders, uris));
  });
}

export function measureExpand(): EverydayFigures[] {
  return CASES.map((each) => {
    const samples = samplesOf(each);
    const contenders = contendersFor(each.source, 'expand', each.expandByHand);
    for (const [name, expand] of Object.entries(contenders)) {
      for (const { uri, values } of samples) assert.equal(expand(values), uri, name);
    }
    const inputs = samples.map(({ values }) => values);
    return figuresOf(each, race(contenders, inputs));
  });
}

function samplesOf({ source, values }: Case): { uri: string; values: Values }[] {
  const template = new UriTemplate(source);
  return asReceived(
    Array.from({ length: 500 }, (_, n) => ({ uri: template.expand(values(n)), values: values(n) })),
  );
}

function contendersFor<Method extends keyof Parsed>(
  source: string,
  method: Method,
  byHand: Parsed[Method],
): Record<string, Parsed[Method]> {
  const contenders: Record<string, Parsed[Method]> = { [BY_HAND]: byHand };
  for (const [name, parse] of Object.entries(LIBRARIES)) {
    const parsed = parse(source);
    contenders[name] = parsed[method].bind(parsed) as Parsed[Method];
  }
  return contenders;
}

function figuresOf({ source }: Case, rates: Rates): EverydayFigures {
  const { [OURS]: ours = 0, [BY_HAND]: limit = 0, ...peers } = rates;
  const [fastestPeer, best] = Object.entries(peers).reduce((a, b) => (a[1] > b[1] ? a : b));
  return { template: source, rates, fastestPeer, ratio: ours / best, shareOfLimit: ours / limit };
}
