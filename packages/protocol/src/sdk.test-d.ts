import type * as v2 from '@modelcontextprotocol/client';
import type * as v1 from '@modelcontextprotocol/sdk/types.js';
import { expectTypeOf, test } from 'vitest';
import type * as ours from './index.ts';

test('our resource types are assignable to those of @modelcontextprotocol/sdk 1', () => {
  expectTypeOf<ours.Resource>().toExtend<v1.Resource>();
  expectTypeOf<ours.ResourceTemplate>().toExtend<v1.ResourceTemplate>();
  expectTypeOf<ours.ResourceContents>().toExtend<v1.ResourceContents>();
  expectTypeOf<ours.TextResourceContents>().toExtend<v1.TextResourceContents>();
  expectTypeOf<ours.BlobResourceContents>().toExtend<v1.BlobResourceContents>();
  expectTypeOf<ours.ResourceLink>().toExtend<v1.ResourceLink>();
  expectTypeOf<ours.EmbeddedResource>().toExtend<v1.EmbeddedResource>();
  expectTypeOf<ours.ContentBlock>().toExtend<v1.ContentBlock>();
  expectTypeOf<ours.Annotations>().toExtend<v1.Annotations>();
  expectTypeOf<ours.Icon>().toExtend<v1.Icon>();
  expectTypeOf<ours.ListResourcesResult>().toExtend<v1.ListResourcesResult>();
  expectTypeOf<ours.ListResourceTemplatesResult>().toExtend<v1.ListResourceTemplatesResult>();
  expectTypeOf<ours.ReadResourceResult>().toExtend<v1.ReadResourceResult>();
  expectTypeOf<ours.ReadResourceRequest>().toExtend<v1.ReadResourceRequest>();
  expectTypeOf<ours.ResourceUpdatedNotification>().toExtend<v1.ResourceUpdatedNotification>();
});

test('the resources of @modelcontextprotocol/sdk 1 are assignable to ours', () => {
  expectTypeOf<v1.Resource>().toExtend<ours.Resource>();
  expectTypeOf<v1.ResourceTemplate>().toExtend<ours.ResourceTemplate>();
  expectTypeOf<v1.ResourceContents>().toExtend<ours.ResourceContents>();
  expectTypeOf<v1.TextResourceContents>().toExtend<ours.TextResourceContents>();
  expectTypeOf<v1.BlobResourceContents>().toExtend<ours.BlobResourceContents>();
  expectTypeOf<v1.ResourceLink>().toExtend<ours.ResourceLink>();
  expectTypeOf<v1.EmbeddedResource>().toExtend<ours.EmbeddedResource>();
  expectTypeOf<v1.ContentBlock>().toExtend<ours.ContentBlock>();
  expectTypeOf<v1.Annotations>().toExtend<ours.Annotations>();
  expectTypeOf<v1.Icon>().toExtend<ours.Icon>();
});

test('our resource types are assignable to those of @modelcontextprotocol/client 2', () => {
  expectTypeOf<ours.Resource>().toExtend<v2.Resource>();
  expectTypeOf<ours.ResourceTemplate>().toExtend<v2.ResourceTemplateType>();
  expectTypeOf<ours.ResourceContents>().toExtend<v2.ResourceContents>();
  expectTypeOf<ours.TextResourceContents>().toExtend<v2.TextResourceContents>();
  expectTypeOf<ours.BlobResourceContents>().toExtend<v2.BlobResourceContents>();
  expectTypeOf<ours.ResourceLink>().toExtend<v2.ResourceLink>();
  expectTypeOf<ours.EmbeddedResource>().toExtend<v2.EmbeddedResource>();
  expectTypeOf<ours.ContentBlock>().toExtend<v2.ContentBlock>();
  expectTypeOf<ours.Annotations>().toExtend<v2.Annotations>();
  expectTypeOf<ours.Icon>().toExtend<v2.Icon>();
  expectTypeOf<ours.ListResourcesResult>().toExtend<v2.ListResourcesResult>();
  expectTypeOf<ours.ListResourceTemplatesResult>().toExtend<v2.ListResourceTemplatesResult>();
  expectTypeOf<ours.ReadResourceResult>().toExtend<v2.ReadResourceResult>();
  expectTypeOf<ours.ReadResourceRequest>().toExtend<v2.ReadResourceRequest>();
  expectTypeOf<ours.ResourceUpdatedNotification>().toExtend<v2.ResourceUpdatedNotification>();
});

test('the resources of @modelcontextprotocol/client 2 are assignable to ours', () => {
  expectTypeOf<v2.Resource>().toExtend<ours.Resource>();
  expectTypeOf<v2.ResourceTemplateType>().toExtend<ours.ResourceTemplate>();
  expectTypeOf<v2.ResourceContents>().toExtend<ours.ResourceContents>();
  expectTypeOf<v2.TextResourceContents>().toExtend<ours.TextResourceContents>();
  expectTypeOf<v2.BlobResourceContents>().toExtend<ours.BlobResourceContents>();
  expectTypeOf<v2.ResourceLink>().toExtend<ours.ResourceLink>();
  expectTypeOf<v2.EmbeddedResource>().toExtend<ours.EmbeddedResource>();
  expectTypeOf<v2.ContentBlock>().toExtend<ours.ContentBlock>();
  expectTypeOf<v2.Annotations>().toExtend<ours.Annotations>();
  expectTypeOf<v2.Icon>().toExtend<ours.Icon>();
});
