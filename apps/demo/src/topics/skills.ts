import { skills } from '@mcp-resources/skills';
import { SKILLS } from '../samples.ts';

/** A folder of Agent Skills. An edit to one of its files is in the next manifest. */
export const shopSkills = () => skills(SKILLS);
