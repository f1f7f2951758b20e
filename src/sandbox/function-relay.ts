import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import { StandIn } from './stand-in.ts';

const CALL_HEADER = 'breakwater-call';

/**
 * A stand-in for an upstream whose operations are functions, and which has none of its own. Its route `POST /NAME` calls
 * the function of the operation NAME. So every fault of a stand-in can be put around a function.
 */
export class FunctionRelay {
  readonly standIn: StandIn;
  readonly #waiting = new Map<string, () => Promise<unknown>>();
  #calls = 0;

  constructor(upstream: string, operations: readonly string[], providers: number) {
    const handler = async ({ headers }: { headers: Record<string, unknown> }): Promise<object> => {
      const id = String(headers[CALL_HEADER]);
      const work = this.#waiting.get(id);
      this.#waiting.delete(id);
      await work?.().catch(() => {});
      return {};
    };
    const routes = Object.fromEntries(operations.map((name) => [`POST ${pathOf(name)}`, handler]));
    this.standIn = new StandIn(upstream, { providers, routes });
  }

  /** Has the provider at `url` call `work`, and gives its result. A fault makes it throw as an SDK would. */
  async call<T>(url: string, operation: string, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
    const id = String((this.#calls += 1));
    let result: Promise<T> | undefined;
    this.#waiting.set(id, () => (result = work()));
    const options = { method: 'POST', headers: { [CALL_HEADER]: id }, agent: false, signal };
    const [response] = (await once(request(url + pathOf(operation), options).end(), 'response')) as [
      IncomingMessage,
    ];
    const status = response.resume().statusCode;
    if (status === 200 && result) return result;
    throw Object.assign(new Error(`A fault in the sandbox gave the status ${status}.`), { status });
  }
}

function pathOf(operation: string): string {
  return `/${encodeURIComponent(operation)}`;
}
