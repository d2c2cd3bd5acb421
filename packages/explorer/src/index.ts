export { type ExplorerOptions, explorer } from './explorer.ts';
