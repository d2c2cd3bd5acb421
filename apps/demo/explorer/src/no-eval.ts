import { config } from 'zod';

// Zod would otherwise try to compile its schemas, which the page's security policy forbids.
config({ jitless: true });
