export { connectInMemory, type MemoryConnection } from './transport/memory-connection.ts';
