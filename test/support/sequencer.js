import Sequencer from '@jest/test-sequencer';

const LONG =
  /test\/(package|docs|fleet|deploy|commands|simulation)\/|(drill|judge|crashes|upgrade|console|testing|starting|workflow-tenants)\.test/;

/** On a fresh machine jest knows only the files' sizes, and a short file that runs long would end the run alone. */
export default class LongFirst extends Sequencer {
  async sort(tests) {
    const { long = [], short = [] } = Object.groupBy(await super.sort(tests), ({ path }) =>
      LONG.test(path) ? 'long' : 'short',
    );
    return [...long, ...short];
  }
}
