import type { Dispatcher } from 'undici';

type Request = Dispatcher.DispatchOptions;
type Handler = Required<
  Pick<
    Dispatcher.DispatchHandler,
    'onRequestStart' | 'onResponseStart' | 'onResponseData' | 'onResponseEnd' | 'onResponseError'
  >
>;

export interface Connections {
  dispatch(request: Request, handler: Handler): unknown;
  destroy(): Promise<void>;
}

/** A proxy answers with these statuses when it has lost the upstream, whether before or after sending the request. */
const GATEWAY_STATUSES = new Set([502, 503, 504]);
const WRONG_PASSWORD = 407;
const HUNG_UP = new Set<unknown>(['UND_ERR_PRX_CONN', 'ECONNRESET']);

/** The status with which a proxy refused a tunnel or our password. undici has it only in the message. */
export function proxyStatusOf(error: Error): number | undefined {
  const status = /^Proxy (?:response|Authentication Required) \((\d+)\)/.exec(error.message)?.[1];
  return status ? Number(status) : undefined;
}

/**
 * Reaches an http:// upstream through a proxy that may tunnel, forward, or both. A tunnel is tried first. Nothing is
 * sent until it is open, and inside it the proxy's errors can't be mistaken for the upstream's.
 */
export class PlainHttpProxy implements Connections {
  readonly #tunnelled: Connections;
  readonly #forwarded: Connections;
  /** Whichever of tunnelling and forwarding is known to work with this proxy. */
  #proven: Connections | undefined;

  constructor(tunnelled: Connections, forwarded: Connections) {
    this.#tunnelled = tunnelled;
    this.#forwarded = forwarded;
  }

  dispatch(request: Request, handler: Handler): void {
    if (this.#proven === this.#forwarded) return this.#forward(request, handler);
    let started = false;
    this.#tunnelled.dispatch(request, {
      ...passingTo(handler),
      onRequestStart: (...event) => {
        started = true;
        this.#proven = this.#tunnelled;
        handler.onRequestStart(...event);
      },
      onResponseError: (controller, error) => {
        if (!started && this.#makesNoTunnels(error)) this.#forward(request, handler);
        else handler.onResponseError(controller, error);
      },
    });
  }

  async destroy(): Promise<void> {
    await Promise.all([this.#tunnelled.destroy(), this.#forwarded.destroy()]);
  }

  /**
   * Whether the error shows that the proxy doesn't tunnel. Some proxies hang up on every CONNECT and others only when
   * the upstream is down, so a hang-up counts only if no tunnel has worked yet.
   */
  #makesNoTunnels(error: NodeJS.ErrnoException): boolean {
    const status = proxyStatusOf(error);
    if (status) return status !== WRONG_PASSWORD && !GATEWAY_STATUSES.has(status);
    return HUNG_UP.has(error.code) && !this.#proven;
  }

  #forward(request: Request, handler: Handler): void {
    this.#forwarded.dispatch(request, {
      ...passingTo(handler),
      onResponseStart: (controller, status, ...rest) => {
        // An error status may come from the proxy itself, so it doesn't prove that forwarding works.
        this.#proven = status < 400 ? this.#forwarded : undefined;
        // The proxy's own 503 must not be taken for the upstream's promise that nothing was done.
        if (GATEWAY_STATUSES.has(status) && request.method !== 'GET')
          controller.abort(Object.assign(new Error('The proxy failed.'), { code: `PROXY_${status}` }));
        else handler.onResponseStart(controller, status, ...rest);
      },
    });
  }
}

function passingTo(handler: Handler): Handler {
  return {
    onRequestStart: handler.onRequestStart.bind(handler),
    onResponseStart: handler.onResponseStart.bind(handler),
    onResponseData: handler.onResponseData.bind(handler),
    onResponseEnd: handler.onResponseEnd.bind(handler),
    onResponseError: handler.onResponseError.bind(handler),
  };
}
