// Put into each of the server's entries by tsup.config.ts, which says why.
import '../../packages/server/src/index.ts';
