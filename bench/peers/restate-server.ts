// Becomes Restate's server, inside a network namespace that has only loopback. The server asks GitHub for its latest release
// at each start, and no setting turns that off. The parent gets a listening socket of this namespace, for its handlers.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { join } from 'node:path';

execFileSync('ip', ['link', 'set', 'lo', 'up']);
const socket = createServer();
await once(socket.listen(0, '127.0.0.1'), 'listening');
process.send!('listening', socket);
await once(process, 'message');

const binary = join(
  import.meta.dirname,
  `node_modules/@restatedev/restate-server-linux-${process.arch}/bin/restate-server`,
);
process.execve!(binary, [binary, ...process.argv.slice(2)], { DO_NOT_TRACK: '1' });
