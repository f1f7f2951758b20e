import { describe } from '@jest/globals';
import { editsContract } from './contract/edits.ts';
import { readsContract } from './contract/reads.ts';
import { unitOfWorkContract } from './contract/unit-of-work.ts';
import { updatesContract } from './contract/updates.ts';
import { describeOnEveryDatabase } from './fixture.ts';

// One file, so that the embedded database starts once.
describeOnEveryDatabase((opened) => {
  describe('reads', () => readsContract(opened));
  describe('update', () => updatesContract(opened));
  describe('unit of work', () => unitOfWorkContract(opened));
  describe('tracked edits', () => editsContract(opened));
});
