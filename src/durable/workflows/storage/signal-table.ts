import type { Actor } from '../../../core/actor.ts';
import { currentActor } from '../../../core/scope.ts';
import {
  byColumn,
  enlistInCommit,
  type CommitParticipant,
} from '../../../database/writes/commit-participant.ts';
import type { EngineContext } from '../../engine-context.ts';
import type { Run } from '../../runs/run.ts';
import type { RunStore } from '../../runs/run-store.ts';
import { tenancyOf } from '../../runs/tenancy.ts';
import { epochMs, fromEpochMs, type Queryable } from '../../storage/sql.ts';
import type { SignalSender } from '../definitions/signal.ts';

const insertSignals: CommitParticipant<(string | number | null)[]> = (rows) => ({
  sql: `insert into breakwater.signal (address, tenant, value, actor, sender, sent_at)
        select address, tenant, value, actor::jsonb, sender::jsonb, ${fromEpochMs('sent')}
        from unnest($1::text[], $2::text[], $3::text[], $4::text[], $5::text[], $6::float8[])
          as given (address, tenant, value, actor, sender, sent)`,
  parameters: byColumn(rows),
  reused: true,
});

export function signalSender({ time }: EngineContext, runs: RunStore): SignalSender {
  return {
    send(tx, address, value, schema): void {
      const row = [address, tenancyOf(tx).tenant, schema.check(value, runs.hasClient(tx)).text];
      const actor = JSON.stringify(currentActor());
      const { callingRun } = runs;
      enlistInCommit(tx, insertSignals, () => [
        ...row,
        actor,
        callingRun ? JSON.stringify(callingRun) : null,
        time.now(),
      ]);
      tx.afterCommit(() => runs.dispatcher.wakeSignalledRuns());
    },
  };
}

/** SQL for who sent a signal. Release 0.2.0 stored no actor, but only its operators gave a signal an addressee. */
export const SIGNAL_ACTOR = `coalesce(signal.actor,
  jsonb_build_object('kind', case when signal.addressee is null then 'application' else 'unknown' end))`;

export interface SentSignal {
  readonly id: string;
  readonly address: string;
  readonly value: string;
  readonly actor: Actor;
  readonly sentAt: number;
}

export interface WaitPeriod {
  readonly since: number;
  readonly until: number | undefined;
}

/** Describes one run's waits for one address: how many are open, and in which periods it has been waiting. */
export interface SignalListener {
  readonly address: string;
  readonly count: number;
  readonly spans: readonly WaitPeriod[];
}

/**
 * Finds the signals that no run has received, or that were sent while this run was waiting, oldest first. It leaves
 * out those that this run has received already, and those of other tenants.
 */
export function findSignals(
  db: Queryable,
  listeners: readonly SignalListener[],
  { id, tenant }: Pick<Run, 'id' | 'tenant'>,
  receivedIds: readonly string[],
): Promise<SentSignal[]> {
  return db.query<SentSignal>(
    `select id::text, signal.address, value, ${SIGNAL_ACTOR} as actor, ${epochMs('sent_at')} as "sentAt"
     from json_to_recordset($1::text::json) as given (address text, count int, spans json), lateral (
       select * from breakwater.signal
       where address = given.address and id <> all ($3::bigint[]) and ($2 = '' or tenant in ('', $2))
         and (addressee is null or addressee = $4)
         and (not taken or (sent_at >= ${fromEpochMs("(spans->0->>'since')::float8")} and exists (
           select from json_to_recordset(spans) as span (since float8, until float8)
           where sent_at >= ${fromEpochMs('since')} and (sent_at > ${fromEpochMs('until')}) is not true)))
       order by id limit count) as signal
     order by signal.id`,
    [JSON.stringify(listeners), tenant, receivedIds, id],
  );
}
