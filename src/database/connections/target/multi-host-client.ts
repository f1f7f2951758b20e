import type { TLSSocket } from 'node:tls';
import pg from 'pg';
import { connectionRefusal, sqlState } from '../failures.ts';
import { askPassword, type PasswordFunction } from './password.ts';
import type { Address, PostgresTarget } from './postgres-target.ts';
import { withTlsRemedy } from './tls-remedy.ts';

const CANNOT_CONNECT_NOW = '57P03';
const IS_UNSUITABLE = {
  primary: 'select pg_is_in_recovery() as unsuitable',
  'read-write': "select current_setting('transaction_read_only')::boolean as unsuitable",
};

export interface ClientOptions {
  readonly config: pg.ClientConfig;
  readonly password: PasswordFunction | undefined;
  readonly perHostMs: number;
}

/**
 * A client for a pool, which tries each host in turn, as libpq does. node-postgres knows one host and one try, so this
 * file reaches into its client.
 */
export function multiHostClient(
  { parameters, addresses }: PostgresTarget,
  { config, password, perHostMs }: ClientOptions,
): new () => pg.Client {
  const { channel_binding: binding = 'prefer', target_session_attrs: session = 'any' } = parameters;

  return class MultiHostClient extends pg.Client {
    constructor() {
      // Each try brings its own settings. If this one were left out, pg would read it from the environment, and might
      // throw.
      super({ sslnegotiation: 'postgres' });
    }

    override connect(): Promise<pg.Client>;
    override connect(callback: (error?: Error) => void): void;
    override connect(callback?: (error?: Error) => void): Promise<pg.Client> | void {
      const connected = this.#tryHosts();
      if (!callback) return connected.then(() => this);
      connected.then(() => callback(), callback);
    }

    async #tryHosts(): Promise<void> {
      const failures: Error[] = [];
      for (const address of addresses) {
        const late = Promise.withResolvers<never>();
        const timer = setTimeout(late.reject, perHostMs);
        try {
          return await this.#tryHost(address, late.promise);
        } catch (error) {
          failures.push(error as Error);
        } finally {
          clearTimeout(timer);
        }
      }
      throw summarize(failures);
    }

    /** `late` rejects when the time for this host is up. */
    async #tryHost({ host, port, tls }: Address, late: Promise<never>): Promise<void> {
      const inTime = <T>(work: Promise<T>, who: string): Promise<T> =>
        Promise.race([
          work,
          late.catch(() => Promise.reject(new Error(`${who} did not answer within ${perHostMs} ms`))),
        ]);
      const fresh = new pg.Client({
        ...config,
        host,
        port,
        // pg takes a function too, but would give a late answer to whichever host is being tried by then.
        password: password
          ? await inTime(
              askPassword(password, { host, port, user: config.user }),
              'The function database.password',
            )
          : config.password,
        ssl: tls?.options() ?? false,
        sslnegotiation: (tls && parameters.sslnegotiation) ?? 'postgres',
        enableChannelBinding: tls !== undefined && binding !== 'disable',
      });
      // A client connects only once, and the pool holds on to this one. So it takes over the state of a new one.
      Object.defineProperties(this, Object.getOwnPropertyDescriptors(fresh));
      const { connection } = this;
      const socket = connection.stream;
      const closed = new Promise((resolve) => socket.once('close', resolve));
      const assertBound =
        binding === 'require' ? demandChannelBinding(connection, tls !== undefined) : undefined;
      this.on('error', ignore);

      try {
        await inTime(super.connect(), 'The server');
        assertBound?.();
        if (session !== 'any') {
          const { rows } = await inTime(this.query(IS_UNSUITABLE[session]), 'The server');
          if (rows[0].unsuitable)
            throw new Error(`${host}:${port} is not ${session}, as target_session_attrs demands`);
        }
        this.off('error', ignore);
      } catch (error) {
        const explained = withTlsRemedy(error as Error, connection.stream as TLSSocket);
        connection.stream.destroy();
        socket.destroy();
        // The socket's close event would otherwise be taken for that of the next try.
        await closed;
        throw explained;
      }
    }
  };
}

function ignore(): void {}

/**
 * node-postgres uses channel binding where it can, but would also give the password to a server that asks in another
 * way.
 */
function demandChannelBinding(connection: pg.Connection, encrypted: boolean): () => void {
  const unbound = (): Error =>
    connectionRefusal(
      'The server does not authenticate with SCRAM over TLS, which channel_binding=require needs',
    );
  const hangUp = (): void => void connection.stream.destroy(unbound());
  let offered = false;
  let proven = false;
  // These listeners run before the client's own, which then find the socket closed.
  connection.on('authenticationCleartextPassword', hangUp);
  connection.on('authenticationMD5Password', hangUp);
  connection.on('authenticationSASL', ({ mechanisms }: { mechanisms: string[] }) => {
    offered = encrypted && mechanisms.includes('SCRAM-SHA-256-PLUS');
    if (!offered) hangUp();
  });
  connection.on('authenticationSASLFinal', () => (proven = offered));
  return () => {
    if (!proven) throw unbound();
  };
}

function summarize(failures: NodeJS.ErrnoException[]): Error {
  if (failures.length === 1) return failures[0]!;
  const messages = new Set(failures.map(({ message, code }) => message || code));
  const lasting = failures.every(
    (failure) => (sqlState(failure) ?? CANNOT_CONNECT_NOW) !== CANNOT_CONNECT_NOW,
  );
  const summary = new AggregateError(failures, [...messages].join('; '));
  return lasting ? Object.assign(summary, { code: failures[0]?.code }) : summary;
}
