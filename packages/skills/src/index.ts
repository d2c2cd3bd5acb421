export type { SkillsOptions } from './options.ts';
export { skills } from './skills.ts';
