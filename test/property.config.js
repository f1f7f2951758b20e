// `npm run test:property`: a long search with a new seed. Jest finds the files, as those that import support/property.ts.
import { randomInt } from 'node:crypto';
import allTests from '../jest.config.js';

process.env.PROPERTY_SEED ||= String(randomInt(1_000_000_000));
process.env.PROPERTY_ROUNDS ||= '10x';

const { PROPERTY_SEED, PROPERTY_ROUNDS } = process.env;
console.error(`Searching with PROPERTY_SEED=${PROPERTY_SEED} PROPERTY_ROUNDS=${PROPERTY_ROUNDS}`);

export default { ...allTests, rootDir: '..', testTimeout: 3_600_000 };
