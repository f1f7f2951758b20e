// A link to the database of the given URL that delays each direction, and answers any message with its round trips so far.
// They are counted along the longest chain, so those that are under way at the same time count once.
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';

const url = new URL(process.argv[2]!);
const delayMs = Number(process.argv[3]);
const database = { host: url.hostname, port: Number(url.port), noDelay: true };
let roundTrips = 0;

/** Node fires timers of one length in the order in which they were set, so the bytes keep theirs. */
function forward(from: Socket, to: Socket, onDelivery?: () => void) {
  const deliver = (bytes: Buffer) => (onDelivery?.(), to.write(bytes));
  from
    .on('data', (bytes) => setTimeout(deliver, delayMs, bytes))
    .on('close', () => setTimeout(() => to.end(), delayMs))
    .on('error', () => {});
}

const proxy = createServer({ noDelay: true }, (client) => {
  const server = connect(database);
  // Whatever a client sends before it hears anything back counts as one round trip.
  let inFlight: number | undefined;
  client.on('data', () => (inFlight ??= roundTrips + 1));
  forward(client, server);
  forward(server, client, () => {
    roundTrips = Math.max(roundTrips, inFlight ?? 0);
    inFlight = undefined;
  });
});
proxy.listen(0, '127.0.0.1', () => {
  url.port = String((proxy.address() as AddressInfo).port);
  process.send!({ DATABASE_URL: url.href });
});
process.on('message', () => process.send!(roundTrips));
process.on('disconnect', () => process.exit());
