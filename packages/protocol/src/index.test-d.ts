import { assertType, expectTypeOf, test } from 'vitest';
import type * as z from 'zod';
import type * as protocol from './index.ts';
import type {
  Annotations,
  ClientCapabilities,
  ClientRequest,
  ContentBlock,
  CreateMessageRequestParams,
  ElicitRequestParams,
  Icon,
  JSONRPCMessage,
  JSONRPCRequest,
  ReadResourceResult,
  ReadResourceResultResponse,
  Resource,
  ResourceTemplate,
  Result,
  Tool,
} from './index.ts';

test('types accept object literals', () => {
  assertType<Resource>({ uri: 'a:b', name: 'n', icons: [{ src: 'a:c' }], _meta: { own: 1 } });
  assertType<ContentBlock>({ type: 'resource', resource: { uri: 'a:b', blob: '' } });
  assertType<ClientCapabilities>({
    roots: { listChanged: true },
    elicitation: { form: {} },
    extensions: { a: { b: [1] } },
  });
  assertType<Tool>({
    name: 'n',
    inputSchema: { type: 'object', properties: { a: { type: 'string' } } },
  });
  assertType<CreateMessageRequestParams>({
    messages: [{ role: 'user', content: { type: 'text', text: '' } }],
    maxTokens: 1,
  });
  assertType<ElicitRequestParams>({
    message: 'm',
    requestedSchema: {
      type: 'object',
      properties: {
        a: { type: 'string', enum: ['x'], enumNames: ['X'] },
        b: { type: 'integer', minimum: 0 },
      },
    },
  });
  assertType<Result>({ resultType: 'of an extension', own: 1 });
});

test('types accept values that an interface describes', () => {
  interface Picture {
    src: string;
  }
  interface Hints {
    priority: number;
  }
  interface Note {
    uri: string;
    name: string;
    icons: Picture[];
    annotations: Hints;
    owner: string;
  }
  interface Notes {
    uriTemplate: string;
    name: string;
  }
  interface Words {
    type: 'text';
    text: string;
  }
  interface Turn {
    role: 'user';
    content: Words;
  }
  interface Conversation {
    messages: Turn[];
    maxTokens: number;
  }
  interface Visit {
    mode: 'url';
    message: string;
    url: string;
  }
  interface Watching {
    listChanged: boolean;
  }
  interface Abilities {
    roots: Watching;
  }
  interface Sum {
    name: string;
    inputSchema: { type: 'object'; required: string[] };
  }
  expectTypeOf<Picture>().toExtend<Icon>();
  expectTypeOf<Hints>().toExtend<Annotations>();
  expectTypeOf<Note>().toExtend<Resource>();
  expectTypeOf<Notes>().toExtend<ResourceTemplate>();
  expectTypeOf<Words>().toExtend<ContentBlock>();
  expectTypeOf<Conversation>().toExtend<CreateMessageRequestParams>();
  expectTypeOf<Visit>().toExtend<ElicitRequestParams>();
  expectTypeOf<Abilities>().toExtend<ClientCapabilities>();
  expectTypeOf<Sum>().toExtend<Tool>();
});

test('a misspelt or wrong field is an error', () => {
  // @ts-expect-error The field is `mimeType`.
  assertType<Resource>({ uri: 'a:b', name: 'n', mimetype: 'text/plain' });
  // @ts-expect-error There is no such role.
  assertType<Annotations>({ audience: ['system'] });
});

test('particular messages are general ones', () => {
  expectTypeOf<ClientRequest>().toExtend<JSONRPCRequest>();
  expectTypeOf<ReadResourceResult>().toExtend<Result>();
  expectTypeOf<ReadResourceResultResponse>().toExtend<JSONRPCMessage>();
});

test('a request narrows by its method', () => {
  type Read = Extract<ClientRequest, { method: 'resources/read' }>;
  expectTypeOf<Read['params']['uri']>().toEqualTypeOf<string>();
});

test('no type holds `any`', () => {
  // The depth is bounded because JSON values nest without end.
  type HoldsAny<T, Depth extends 0[] = []> = 0 extends 1 & T
    ? true
    : Depth['length'] extends 12
      ? never
      : T extends (infer Item)[]
        ? HoldsAny<Item, [...Depth, 0]>
        : T extends object
          ? { [Key in keyof T]-?: HoldsAny<T[Key], [...Depth, 0]> }[keyof T]
          : never;
  type Exports = typeof protocol;
  type Leaks = {
    [Name in keyof Exports]: Exports[Name] extends z.ZodType
      ? true extends HoldsAny<z.infer<Exports[Name]>>
        ? Name
        : never
      : never;
  }[keyof Exports];
  expectTypeOf<
    HoldsAny<{ list?: { item: ReturnType<typeof JSON.parse> }[] }>
  >().toEqualTypeOf<true>();
  expectTypeOf<Leaks>().toEqualTypeOf<never>();
});
