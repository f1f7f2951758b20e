// The stand-ins in a process of their own, steered by messages, so that their work isn't the load generator's.
import { loadStandIns } from '../../src/app/project/project.ts';
import { startSandbox } from '../../src/sandbox/public.ts';
import { ROOT } from '../../test/support/replica.ts';

const sandbox = await startSandbox(await loadStandIns(ROOT));
process.on('message', ({ upstream, fault }: any) => {
  void Promise.resolve(fault ? sandbox.inject(upstream, fault) : sandbox.heal(upstream)).then(() =>
    process.send!('done'),
  );
});
process.on('disconnect', () => process.exit());
process.send!(sandbox.environment);
