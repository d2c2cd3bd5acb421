export { SECTION_BYTES, Sections } from './read/sections.ts';
export { type Template, templateTool } from './template-tool.ts';
export { clip } from './text.ts';
export { type ModelTool, type ToolContext, ToolError } from './tool.ts';
export { listTool, readTool, searchTool, type ToolSettings } from './tools.ts';
export type {
  CallerView,
  Contents,
  Following,
  Found,
  Hit,
  LineStart,
  Listed,
  ListName,
  ListOptions,
  ListPage,
  Mark,
  Opened,
  Part,
  Place,
  SearchOptions,
  SearchQuery,
  Section,
  Shown,
  Source,
} from './view.ts';
