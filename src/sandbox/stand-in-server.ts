import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import { isIPv6 } from 'node:net';
import { StartupError } from '../core/startup-error.ts';

const MAX_BODY_BYTES = 10 * 1024 * 1024;
const PORT_TRIES = 20;

type Receive = (request: IncomingMessage, text: string, response: ServerResponse) => void;

/** An HTTP server that can stop listening, and come back on the same port. */
export class StandInServer {
  readonly #server: Server;
  readonly #host: string;
  #port: number | undefined;

  constructor(host: string, port: number | undefined, receive: Receive) {
    this.#host = host;
    this.#port = port;
    // Idle connections stay open: closing one just as a caller writes would be a fault that nobody asked for.
    this.#server = createServer({ keepAliveTimeout: 0 }, (request, response) => {
      const chunks: Buffer[] = [];
      let size = 0;
      request.on('data', (chunk: Buffer) => {
        size += chunk.length;
        if (size <= MAX_BODY_BYTES) chunks.push(chunk);
      });
      request.on('end', () => {
        if (size > MAX_BODY_BYTES) response.writeHead(413).end();
        else receive(request, Buffer.concat(chunks).toString(), response);
      });
    });
  }

  get url(): string {
    return `http://${isIPv6(this.#host) ? `[${this.#host}]` : this.#host}:${this.#port}`;
  }

  /** Undefined until the server has been opened, unless the port was given. */
  get port(): number | undefined {
    return this.#port;
  }

  /** Where no port was given, it takes the `preferred` one if that is free. */
  async open(preferred?: number, triesLeft = PORT_TRIES): Promise<void> {
    // The port is below the kernel's ephemeral range. There, an outgoing connection could take it while the server is
    // closed.
    const port = this.#port ?? preferred ?? randomInt(10_000, 32_000);
    try {
      await once(this.#server.listen({ port, host: this.#host, backlog: 4096 }), 'listening');
      this.#port = port;
    } catch (cause) {
      if (this.#port === undefined && triesLeft > 0) return this.open(undefined, triesLeft - 1);
      const problem = `${(cause as Error).message}. Choose another host or port.`;
      throw new StartupError('The sandbox cannot listen:', [problem], { cause });
    }
  }

  close(): void {
    this.#server.close();
    this.#server.closeAllConnections();
  }
}
