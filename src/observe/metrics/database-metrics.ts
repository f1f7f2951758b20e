import type { Events } from '../../core/events/events.ts';
import { BATCH_SIZES, CALL_SECONDS } from './buckets.ts';
import type { Instruments } from './instruments.ts';

export function measureDatabase(events: Events, make: Instruments): void {
  const waits = make.histogram(
    'database_pool_wait_seconds',
    'Waits of those who found no idle connection.',
    ['pool'],
    CALL_SECONDS,
  );
  events.on('database.poolWait', ({ pool, waitedMs }) => waits([pool], waitedMs / 1000));

  const batches = make.histogram(
    'database_batch_size',
    'Reads in one query, or updates in one commit.',
    ['kind'],
    BATCH_SIZES,
  );
  events.on('database.batch', ({ kind, size }) => batches([kind], size));

  const conflicts = make.counter(
    'database_conflicts_total',
    'Version conflicts, deadlocks and serialization failures.',
    ['outcome'],
  );
  events.on('database.conflict', ({ retrying }) => conflicts([retrying ? 'retried' : 'gaveUp']));

  const busy = make.counter('database_busy_total', 'Calls that ended in DATABASE_BUSY.', ['reason']);
  events.on('database.busy', ({ reason }) => busy([reason]));

  const waiterRejections = make.counter(
    'database_row_overloads_total',
    "Writes refused because their row's line was too long.",
    ['table'],
  );
  events.on('database.rowCrowded', ({ table }) => waiterRejections([table]));

  const inDoubt = make.counter('database_commits_in_doubt_total', 'Commits that lost their connection.', [
    'resolution',
  ]);
  // Prometheus sees no increase in a series that begins at 1.
  inDoubt(['unknown'], 0);
  events.on('database.commitInDoubt', ({ resolution }) => inDoubt([resolution]));
}
