import nodeCrypto from 'node:crypto';
import { syncBuiltinESMExports } from 'node:module';
import { v4 as uuidV4 } from 'uuid';
import { patch, type Restore } from '../../core/patch.ts';
import { currentWorld, trackingWorld, type World } from './world.ts';

// oxlint-disable-next-line typescript/no-explicit-any -- it stands for any function of the platform
type AnyFunction = (...call: any[]) => unknown;

/** `performance.now()` counts from here, so that it is the same in every process. */
const ORIGIN = Date.UTC(2020, 0);

/** Makes the process's clocks and random numbers those of the world that asks. Code outside any world sees no change. */
export function patchGlobals(): Restore[] {
  const uuid = (world: World): string => uuidV4({ random: fill(world, new Uint8Array(16)) });
  const VirtualDate = new Proxy(Date, {
    construct(target, given, subclass): object {
      const world = given.length === 0 ? currentWorld() : undefined;
      return Reflect.construct(target, world ? [world.readClock()] : given, subclass) as object;
    },
    apply: (target) => new target(target.now()).toString(),
  });
  const restores = [
    replace(Date, 'now', (world) => world.readClock()),
    patch(Date.prototype as { constructor: unknown }, 'constructor', () => VirtualDate),
    patch(globalThis, 'Date', () => VirtualDate),
    replace(performance, 'now', (world) => world.readClock() - ORIGIN),
    replace(AbortSignal, 'timeout', timeoutSignal),
    replace(Math, 'random', (world) => world.random('Math.random')),
    replace(crypto, 'randomUUID', uuid),
    replace(crypto, 'getRandomValues', fill),
    replace(nodeCrypto, 'randomUUID', uuid),
    replace(nodeCrypto, 'randomInt', (world, first: number, second?: unknown, third?: unknown) => {
      const [min, max] = typeof second === 'number' ? [first, second] : [0, first];
      return give(min + Math.floor(world.random('bytes') * (max - min)), third ?? second);
    }),
    replace(nodeCrypto, 'randomBytes', (world, size: number, callback?: unknown) =>
      give(fill(world, Buffer.alloc(size)), callback),
    ),
    ...subtleMethods().map((name) =>
      patch(crypto.subtle as unknown as Record<string, AnyFunction>, name, (original) => (...call) => {
        const work = async (): Promise<unknown> => Reflect.apply(original, crypto.subtle, call);
        return trackingWorld()?.real(work) ?? work();
      }),
    ),
  ];
  // Without this, a module that imports `randomUUID` by name would keep the function that it has.
  syncBuiltinESMExports();
  return [...restores, syncBuiltinESMExports];
}

function replace<Target extends object>(
  target: Target,
  key: keyof Target & string,
  inWorld: (world: World, ...call: never[]) => unknown,
): Restore {
  return patch(target as Record<string, AnyFunction>, key, (original) => (...call) => {
    const world = currentWorld();
    return world ? inWorld(world, ...(call as never[])) : Reflect.apply(original, target, call);
  });
}

function fill<View extends ArrayBufferView>(world: World, view: View): View {
  const bytes = new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
  for (let i = 0, word = 0; i < bytes.length; i += 1, word >>>= 8) {
    if (i % 4 === 0) word = world.random('bytes') * 2 ** 32;
    bytes[i] = word;
  }
  return view;
}

function give<T>(value: T, callback: unknown): T | undefined {
  if (typeof callback !== 'function') return value;
  process.nextTick(callback, null, value);
}

function timeoutSignal(world: World, ms: number): AbortSignal {
  const controller = new AbortController();
  world.after(ms, () => controller.abort(new DOMException('The operation timed out.', 'TimeoutError')));
  return controller.signal;
}

/** Web Crypto works on other threads. Tokens are signed and verified with it. */
function subtleMethods(): string[] {
  const prototype = Object.getPrototypeOf(crypto.subtle) as object;
  return Object.getOwnPropertyNames(prototype).filter((name) => name !== 'constructor');
}
