export { UriTemplateError } from './error.ts';
export { type RouteMatch, type RouteOptions, Router, type RouterOptions } from './route/router.ts';
export type { ExactParams, MatchParams, TemplateValues, VariableName } from './types.ts';
export { UriTemplate } from './uri-template.ts';
export type { TemplateVariable } from './variables.ts';
