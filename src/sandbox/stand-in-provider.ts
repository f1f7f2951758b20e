import { once } from 'node:events';
import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { parse as parseForm } from 'node:querystring';
import { parseJson, stringifyJson } from '../core/values/exact-json.ts';
import { type Clock, systemClock } from '../core/clock.ts';
import { UsageError } from '../core/usage-error.ts';
import type { CallFault, Fault, WebhookFault } from './fault.ts';
import { FaultyCall } from './faulty-call.ts';
import { StandInServer } from './stand-in-server.ts';
import { SavedProvider } from './saved-provider.ts';
import { seededRandom } from './seeded-random.ts';
import type { StandIn, StandInAnswer, StandInRequest } from './stand-in.ts';
import { type SeenRequest, TrafficLog } from './traffic-log.ts';
import type { SendOptions, WebhookSender } from './webhook-sender.ts';

const UNREADABLE = Symbol('unreadable');

/** A request that has reached a stand-in. */
export interface StandInCall {
  readonly standIn: StandIn;
  readonly state: unknown;
  readonly seen: SeenRequest;
  readonly socket: Socket;
  /** Calls the route's handler. If that throws, the answer is a 500, and `onThrow` gets the error. */
  readonly work: (onThrow?: (error: unknown) => void) => Promise<StandInAnswer>;
  /** Calls the handler once more, with these random numbers or this state. The webhooks that it sends go nowhere. */
  readonly rehearse: (changes: Partial<Pick<StandInRequest, 'random' | 'state'>>) => Promise<StandInAnswer>;
}

/** Gives the answer to send, or undefined to drop the connection. */
type ServeCall = (call: StandInCall) => Promise<StandInAnswer | undefined>;

export interface ProviderHooks {
  readonly serveCall?: ServeCall;
  readonly clock?: Pick<Clock, 'now'>;
}

/** One running copy of a stand-in, with its own port, state and faults. */
export class StandInProvider {
  readonly standIn: StandIn;
  readonly index: number;
  readonly state: unknown;
  readonly server: StandInServer;
  /** The sender is shared with the stand-in's other providers. */
  readonly webhooks: WebhookSender | undefined;
  readonly log = new TrafficLog();
  /** Providers share a fault's object, so that its `times` counts the calls to all of them. */
  #faults: Fault[] = [];
  readonly #faultyCalls = new Map<FaultyCall, Promise<unknown>>();
  /** The requests that are being worked on, in order of arrival. */
  readonly #inProgress = new Set<SeenRequest>();
  readonly #faultRandom: () => number;
  readonly #random: () => number;
  readonly #serveCall: ServeCall;
  readonly #clock: Pick<Clock, 'now'>;
  readonly #saved: SavedProvider | undefined;

  constructor(
    standIn: StandIn,
    index: number,
    place: { seed: number; host: string; port?: number; folder?: string; hooks?: ProviderHooks },
    webhooks?: WebhookSender,
  ) {
    this.webhooks = webhooks;
    this.standIn = standIn;
    this.index = index;
    this.#clock = place.hooks?.clock ?? systemClock;
    this.#serveCall = place.hooks?.serveCall ?? (({ work }) => work());
    this.#saved = place.folder === undefined ? undefined : new SavedProvider(place.folder, standIn, index);
    this.state = this.#saved ? this.#saved.state : standIn.createState();
    this.server = new StandInServer(place.host, place.port, (...call) => void this.#serve(...call));
    this.#faultRandom = seededRandom(place.seed, `${standIn.name} ${index} faults`);
    // Each start draws other numbers, so that an id made from them doesn't repeat one in the saved state.
    const start = this.#saved?.starts ? ` ${this.#saved.starts}` : '';
    this.#random = seededRandom(place.seed, `${standIn.name} ${index} routes${start}`);
  }

  async start(): Promise<void> {
    await this.server.open(this.#saved?.port);
    this.#saved?.flush(this.server.port!);
  }

  get faults(): Fault[] {
    return this.#faults.filter((fault) => fault.kind === 'dead' || fault.times !== 0);
  }

  inject(fault: Fault): void {
    this.#faults = [...this.faults, fault];
    if (fault.kind === 'dead') this.server.close();
  }

  async heal(): Promise<void> {
    const wasDead = this.#faults.some((fault) => fault.kind === 'dead');
    this.#faults = [];
    this.webhooks?.release();
    await Promise.all([this.#releaseCalls(), wasDead && this.server.open()]);
  }

  async stop(): Promise<void> {
    this.#faults = [];
    this.server.close();
    await Promise.all([this.#releaseCalls(), this.webhooks?.stop()]);
    if (this.server.port !== undefined) this.#saved?.flush(this.server.port);
  }

  /** Sends a webhook once `answered` has resolved. Under the `early` fault, it is sent at once and awaited. */
  async sendWebhook(
    event: unknown,
    options: SendOptions = {},
    route?: string,
    answered?: Promise<unknown>,
  ): Promise<unknown> {
    const fault = this.#drawFault(route, true) as WebhookFault | undefined;
    const sending = this.#sender.send(
      event,
      options,
      fault,
      fault?.delivery === 'early' ? undefined : answered,
    );
    return fault?.delivery === 'early' ? sending : undefined;
  }

  get #sender(): WebhookSender {
    if (this.webhooks) return this.webhooks;
    throw new UsageError(`The stand-in for ${this.standIn.name} needs the option \`webhook\` to send one.`);
  }

  async #releaseCalls(): Promise<void> {
    for (const call of this.#faultyCalls.keys()) call.release();
    await Promise.all(this.#faultyCalls.values());
  }

  async #serve(request: IncomingMessage, text: string, response: ServerResponse): Promise<void> {
    const { method = 'GET', url = '/', headers } = request;
    const [path = url] = url.split('?', 1);
    const match = this.standIn.router.match(method, path);
    const body = parseBody(text, headers['content-type']);
    const fault = this.#drawFault(match?.route, false) as CallFault | undefined;
    const seen: SeenRequest = {
      provider: this.index,
      route: match?.route,
      method,
      url,
      headers,
      body: body === UNREADABLE ? text : body,
      arrivedAt: this.#clock.now(),
      fault: fault?.kind,
      status: undefined,
    };
    this.log.arrived(seen);
    response.on('close', () => this.log.ended(seen));
    // A late call is stuck on its way to the service, so it doesn't count as in progress.
    if (fault?.kind !== 'late') this.#inProgress.add(seen);

    const work = async (
      onThrow?: (error: unknown) => void,
      changes?: Partial<StandInRequest<unknown, string>>,
    ): Promise<StandInAnswer> => {
      try {
        if (!match) return refusal(404, `The stand-in has no route for ${method} ${path}.`);
        if (body === UNREADABLE) return refusal(400, 'The body is not valid JSON.');
        const early: Promise<unknown>[] = [];
        const sendWebhook = (event: unknown, options?: SendOptions): void => {
          const answered = response.closed ? undefined : once(response, 'close').catch(() => {});
          early.push(this.sendWebhook(event, options, match.route, answered));
        };
        const answer = await match.handler({
          ...this.#requestFor(seen, match.params, url.slice(path.length + 1), sendWebhook),
          ...changes,
        });
        if (early.length > 0) await Promise.all(early);
        return answer;
      } catch (error) {
        onThrow?.(error);
        return refusal(500, String(error));
      } finally {
        this.#saved?.save(this.server.port!);
        this.#inProgress.delete(seen);
      }
    };
    const rehearse: StandInCall['rehearse'] = (changes) => work(undefined, { ...changes, sendWebhook() {} });
    const answer = await (fault
      ? this.#applyFault(fault, new FaultyCall(response, work))
      : this.#serveCall({
          standIn: this.standIn,
          state: this.state,
          seen,
          socket: request.socket,
          work,
          rehearse,
        }));
    this.#inProgress.delete(seen);
    // The call is logged as ended before the answer is sent. Otherwise the caller's next call could seem concurrent
    // with it.
    this.log.ended(seen);
    if (answer && !response.destroyed) seen.status = send(response, answer);
    else response.destroy();
  }

  #applyFault(fault: CallFault, call: FaultyCall): Promise<StandInAnswer | undefined> {
    const ending = call.applyFault(fault).finally(() => this.#faultyCalls.delete(call));
    this.#faultyCalls.set(call, ending);
    return ending;
  }

  #drawFault(route: string | undefined, ofWebhook: boolean): Fault | undefined {
    for (const fault of this.#faults) {
      if (fault.kind === 'dead' || fault.times === 0 || (fault.route ?? route) !== route) continue;
      if ((fault.kind === 'webhook') !== ofWebhook) continue;
      if (fault.probability !== undefined && this.#faultRandom() >= fault.probability) continue;
      if (fault.times !== undefined) fault.times -= 1;
      return fault;
    }
    return undefined;
  }

  #requestFor(
    seen: SeenRequest,
    params: Record<string, string>,
    query: string,
    sendWebhook: StandInRequest['sendWebhook'],
  ): StandInRequest<unknown, string> {
    const { headers, body } = seen;
    const inProgress = (header: string): boolean => {
      const name = header.toLowerCase();
      const first = [...this.#inProgress].find((other) => other.headers[name] === headers[name]);
      return headers[name] !== undefined && first !== undefined && first !== seen;
    };
    return {
      params,
      query: parseForm(query),
      headers,
      body,
      state: this.state,
      random: this.#random,
      inProgress,
      url: this.server.url,
      sendWebhook,
    };
  }
}

function parseBody(text: string, contentType = ''): unknown {
  if (text === '') return undefined;
  if (/x-www-form-urlencoded/i.test(contentType)) return { ...parseForm(text) };
  try {
    return /json/i.test(contentType) ? parseJson(text) : text;
  } catch {
    return UNREADABLE;
  }
}

function refusal(status: number, error: string): StandInAnswer {
  return { status, body: { error } };
}

/** Returns the status that was sent. */
function send(response: ServerResponse, { status = 200, headers = {}, body, html }: StandInAnswer): number {
  try {
    const text = html ?? (stringifyJson(body) as string | undefined);
    if (text !== undefined)
      response.setHeader(
        'content-type',
        html === undefined ? 'application/json' : 'text/html; charset=utf-8',
      );
    for (const [name, value] of Object.entries(headers)) response.setHeader(name, value);
    response.statusCode = status;
    response.end(text);
    return status;
  } catch (error) {
    return send(response, refusal(500, `The stand-in's answer cannot be sent: ${String(error)}`));
  }
}
