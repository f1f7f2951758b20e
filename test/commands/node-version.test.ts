import { expect, test } from '@jest/globals';
import { assertNodeIsNewEnough } from '../../src/cli/process/node-version.ts';

function checkOn(node: string) {
  const versions = Object.getOwnPropertyDescriptor(process, 'versions')!;
  Object.defineProperty(process, 'versions', { value: { ...process.versions, node }, configurable: true });
  try {
    assertNodeIsNewEnough();
  } finally {
    Object.defineProperty(process, 'versions', versions);
  }
}

// Without `shouldUpgradeCallback`, the listener takes the `Upgrade: h2c` of `curl --http2` for a WebSocket.
test.each(['20.19.0', '22.19.0', '22.20.0', '23.11.1', '24.0.0', '24.8.0'])(
  'Node %s is refused',
  (version) => {
    expect(() => checkOn(version)).toThrow(`but this is ${version}`);
  },
);

test.each(['22.21.0', '22.100.0', '24.9.0', '24.10.0', '25.0.0', '26.1.0'])(
  'Node %s is accepted',
  (version) => {
    expect(() => checkOn(version)).not.toThrow();
  },
);
