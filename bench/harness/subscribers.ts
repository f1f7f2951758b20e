import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import pLimit from 'p-limit';

const HANDSHAKE = [
  'GET /graphql HTTP/1.1',
  'host: 127.0.0.1',
  'connection: Upgrade',
  'upgrade: websocket',
  'sec-websocket-version: 13',
  `sec-websocket-key: ${Buffer.alloc(16).toString('base64')}`,
  'sec-websocket-protocol: graphql-transport-ws',
  '\r\n',
].join('\r\n');
const [TEXT, PING, PONG] = [0x81, 0x89, 0x8a];

/** Masked with zeros, which leaves the payload as it is. */
function frame(kind: number, message?: object) {
  const payload = Buffer.from(message ? JSON.stringify(message) : '');
  const { length } = payload;
  const size = length < 126 ? [0x80 | length] : [0xfe, length >> 8, length & 0xff];
  return Buffer.concat([Buffer.from([kind, ...size, 0, 0, 0, 0]), payload]);
}

export interface SubscriberOptions {
  readonly port: number;
  readonly sockets: number;
  readonly each: number;
  readonly query: string;
  readonly variables: (subscriber: number) => object;
  readonly authorization: (socket: number) => object;
}

/** WebSocket clients that only cut frames apart, as a library's would cost more than the server that is measured. */
export async function openSubscribers({
  port,
  sockets,
  each,
  query,
  variables,
  authorization,
}: SubscriberOptions) {
  const opened: Socket[] = [];
  const buffer = Buffer.alloc(2 ** 16);
  let expected: { text: Buffer; left: number; done: () => void } | undefined;

  async function open(number: number) {
    const acknowledged = Promise.withResolvers<void>();
    let [upgraded, rest] = [false, Buffer.alloc(0)];
    const receive = (message: Buffer) => {
      if (expected && message.includes(expected.text)) {
        if (--expected.left === 0) expected.done();
      } else if (message.includes('connection_ack')) acknowledged.resolve();
      else if (message.includes('error')) throw new Error(String(message));
    };
    const callback = (length: number) => {
      let data =
        rest.length > 0 ? Buffer.concat([rest, buffer.subarray(0, length)]) : buffer.subarray(0, length);
      if (!upgraded) {
        if (!data.includes(' 101 ')) throw new Error(String(data));
        upgraded = true;
        socket.write(frame(TEXT, { type: 'connection_init', payload: authorization(number) }));
        return true;
      }
      while (data.length >= 2) {
        const start = data[1] === 126 ? 4 : 2;
        const end = data.length < start ? Infinity : start + (start === 4 ? data.readUInt16BE(2) : data[1]!);
        if (end > data.length) break;
        if (data[0] === TEXT) receive(data.subarray(start, end));
        else if (data[0] === PING) socket.write(frame(PONG));
        else throw new Error(`The server closed a socket: ${String(data.subarray(start + 2, end))}`);
        data = data.subarray(end);
      }
      if (data.length + rest.length > 0) rest = Buffer.from(data);
      return true;
    };
    const socket = connect({ port, host: '127.0.0.1', noDelay: true, onread: { buffer, callback } });
    opened.push(socket);
    await once(socket, 'connect');
    socket.write(HANDSHAKE);
    await acknowledged.promise;
    for (let id = 0; id < each; id += 1) {
      const payload = { query, variables: variables(number * each + id) };
      socket.write(frame(TEXT, { id: String(id), type: 'subscribe', payload }));
    }
  }

  await pLimit(100).map(Array.from({ length: sockets }).keys(), open);
  return {
    /** Resolves when so many messages have had the text in them. */
    hear: (text: string, times: number) =>
      new Promise<void>((done) => (expected = { text: Buffer.from(text), left: times, done })),
    close: () => opened.forEach((socket) => socket.resetAndDestroy()),
  };
}
