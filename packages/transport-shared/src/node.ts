export { listen, ownHosts, prepareToStop } from './port.ts';
export { type Guest, share, sharingOf } from './sharing.ts';
