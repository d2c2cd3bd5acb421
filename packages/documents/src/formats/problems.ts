export const BROKEN = { problem: 'It is broken, or is not in the format that its name says.' };
export const LOCKED = { problem: 'It is locked with a password.' };
