import { BlockList, isIP } from 'node:net';

const loopback = new BlockList();
loopback.addSubnet('127.0.0.0', 8);
loopback.addAddress('::1', 'ipv6');

export function isLoopback(host: string): boolean {
  const address = host.replace(/^\[(.*)]$/, '$1');
  const family = isIP(address);
  return family
    ? loopback.check(address, family === 6 ? 'ipv6' : 'ipv4')
    : host.toLowerCase() === 'localhost';
}
