import { memoryBackplane } from '@mcp-resources/server/backplane';
import { backplaneContract } from './backplane-contract.fixture.ts';

backplaneContract(async () => {
  const backplane = memoryBackplane();
  return [backplane, backplane];
});
