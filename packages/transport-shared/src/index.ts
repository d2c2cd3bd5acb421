export { checkAudience } from './audience.ts';
export { oneCopy } from './header-copies.ts';
export { escapeLineBreaks } from './line-breaks.ts';
export { OpenChannels } from './open-channels.ts';
export { isAt, normalizePath, pathOf } from './paths.ts';
export { BUFFER_SIZE, SlicedWriter } from './sliced-writer.ts';
