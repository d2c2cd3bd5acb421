/** The folder of sample files, which lies beside both `src` and `dist`. */
export const SAMPLES = new URL('../samples/', import.meta.url);

/** The folder of skills, likewise. */
export const SKILLS = new URL('../skills/', import.meta.url);
