// Preloaded, this makes a replica treat every run as if no failover had happened, so it sends without looking first.
import { registerHooks } from 'node:module';

const EXPOSURE = new URL('../../src/durable/failover/exposure.ts', import.meta.url).href;

registerHooks({
  load: (url, context, nextLoad) =>
    url === EXPOSURE
      ? {
          format: 'module',
          source: `export * from '${url}?original'; export const exposureOf = () => undefined;`,
          shortCircuit: true,
        }
      : nextLoad(url, context),
});
