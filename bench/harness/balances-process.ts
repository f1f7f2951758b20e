// A points service that only knows balances. On a small machine the sandbox would cost as much as the server does.
import { type AddressInfo, createServer } from 'node:net';

const BODY = '{"balance":1000000000}';
const ANSWER = Buffer.from(
  `HTTP/1.1 200 OK\r\ncontent-type: application/json\r\ncontent-length: ${BODY.length}\r\n\r\n${BODY}`,
);

const server = createServer({ noDelay: true }, (socket) =>
  socket.on('data', () => socket.write(ANSWER)).on('error', () => {}),
);
server.listen(0, '127.0.0.1', () =>
  process.send!({ POINTS_URL: `http://127.0.0.1:${(server.address() as AddressInfo).port}` }),
);
process.on('disconnect', () => process.exit());
