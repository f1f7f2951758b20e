import type { Actor } from '../../../core/actor.ts';
import { currentActor } from '../../../core/scope.ts';
import { enlistInCommit, type CommitParticipant } from '../../../database/writes/commit-participant.ts';
import type { EngineContext } from '../../engine-context.ts';
import { keyedRequestOf } from '../../runs/origin.ts';
import type { Run, RunLink } from '../../runs/run.ts';
import type { RunStore } from '../../runs/run-store.ts';
import { tenancyOf } from '../../runs/tenancy.ts';
import { epochMs, fromEpochMs, type Queryable } from '../../storage/sql.ts';
import type { SignalSender } from '../definitions/signal.ts';

interface NewSignal {
  /**
   * Lets a check find the signal's definition. It is left out if the sender's own definitions lack the signal, as the
   * check would then report it as missing in unchanged code.
   */
  readonly name: string | undefined;
  readonly address: string;
  readonly tenant: string;
  readonly value: string;
  readonly actor: Actor;
  readonly sender: RunLink | undefined;
  readonly sent: number;
}

/** `rows` is SQL for the JSON of a list of `NewSignal`. `timeOf` may correct the time at which each was sent. */
export function insertSignalsFrom(rows: string, timeOf = (sent: string): string => sent): string {
  return `insert into breakwater.signal (name, address, tenant, value, actor, sender, sent_at)
    select name, address, tenant, value, actor, sender, ${timeOf(fromEpochMs('sent'))}
    from json_to_recordset(${rows}::text::json)
      as given (name text, address text, tenant text, value text, actor jsonb, sender jsonb, sent float8)`;
}

const INSERT_SIGNALS = insertSignalsFrom('$1');

export const signalsParticipant: CommitParticipant<NewSignal> = (signals) => ({
  sql: INSERT_SIGNALS,
  parameters: [JSON.stringify(signals)],
  reused: true,
});

export function signalSender(
  { time }: EngineContext,
  runs: RunStore,
  known: ReadonlyMap<string, unknown>,
): SignalSender {
  return {
    send(tx, address, given, { name, schema }): void {
      const { text: value } = schema.check(given, runs.hasClient(tx));
      const signal = {
        name: known.has(name) ? name : undefined,
        address,
        tenant: tenancyOf(tx).tenant,
        value,
        actor: currentActor(),
        sender: keyedRequestOf(tx) ?? runs.callingRun,
      };
      enlistInCommit(tx, signalsParticipant, () => ({ ...signal, sent: time.now() }), {
        afterCommit: () => runs.dispatcher.wakeSignalledRuns(),
      });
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
  // NOT IN looks an id up in a hash table, where <> ALL would compare each signal with all that the run has received.
  return db.query<SentSignal>(
    `select id::text, signal.address, value, ${SIGNAL_ACTOR} as actor, ${epochMs('sent_at')} as "sentAt"
     from json_to_recordset($1::text::json) as given (address text, count int, earliest float8, spans json), lateral (
       select * from breakwater.signal
       where address = given.address and id not in (select unnest($3::bigint[])) and ($2 = '' or tenant in ('', $2))
         and (addressee is null or addressee = $4)
         and (not taken or (sent_at >= ${fromEpochMs('earliest')} and exists (
           select from json_to_recordset(spans) as span (since float8, until float8)
           where sent_at >= ${fromEpochMs('since')} and (sent_at > ${fromEpochMs('until')}) is not true)))
       order by id limit count) as signal
     order by signal.id`,
    [
      JSON.stringify(listeners.map((each) => ({ ...each, earliest: each.spans[0]?.since }))),
      tenant,
      receivedIds,
      id,
    ],
  );
}
