const KIB = 2 ** 10;
const MIB = 2 ** 20;

/**
 * Every default that bounds how much may wait or stay open in one process. They stand together because they depend on
 * each other: the bound on any one thing must be below the gateway's own, `admission.maxRequests`.
 */
export const LIMIT_DEFAULTS = {
  /** Requests that the gateway has accepted. See gateway/admission/README.md. */
  admission: {
    /** Running or queued. A request that waits for a slow upstream uses no CPU, so only this bounds its memory. */
    maxRequests: 10_000,
    maxPerToken: 7_000,
    /** Tokens are not counted for this many requests, which spares everyday traffic the cost. */
    untracked: 1_000,
    /** Operations with the same root fields. This covers resolvers that wait for something we can't see, such as an SDK. */
    maxPerOperation: 5_000,
    /** A queue within this size and this wait is a burst, and is served in full. */
    burstSize: 2_000,
    burstWaitMs: 10_000,
    /** A queue that stays above `burstSize` for this long is an overload, however fast it moves. */
    standingMs: 1_000,
    /** During an overload, a caller whose queue is longer or slower than this is refused. */
    overloadSize: 256,
    overloadWaitMs: 250,
    /** An overload has ended after this long without a refusal. */
    calmMs: 2_000,
    /** Refusals cost CPU too. Pacing them keeps most of it for responses, and slows clients that retry at once. */
    refusalsPerMs: 1.5,
    maxPendingRefusals: 8_000,
  },

  /** Requests that wait for an upstream, a pool, a table, a row or a webhook's inbox. */
  waiters: {
    /** For all of these together. It leaves 1,000 of `admission.maxRequests` to requests that wait for nothing. */
    max: 9_000,
    /** One caller may hold this many times the room that is left, so it leaves the others a fifth. */
    callerFactor: 4,
    /** Tracking who waits costs a tenth of a small request, so a limiter doesn't track its first entries. */
    untracked: 256,
    /** A limiter with less room than this tracks every entry. */
    ampleRoom: 1_000,
  },

  /** Units of work that queue in this process to change one row. */
  rowQueue: {
    /** A queue is never too long while it is within either of these. */
    standingSize: 64,
    standingMs: 1_000,
    /** A queue must clear within this share of a request's time. The rest is for what the request does afterwards. */
    shareOfDeadline: 0.8,
  },

  /** Connections that wait for a lock in the database. See database/connections/README.md. */
  lockWaits: {
    /** The share of a pool's connections that have a lock-wait slot, and so may wait for long. */
    shareOfPool: 0.5,
    /** The share of those slots that work on the same tables may hold. */
    sharePerTable: 0.6,
    /** The lock timeout of a pipeline without a slot. */
    briefMs: 5,
    /** With a slot, the timeout starts short so that slots change hands, and doubles to stay in the database's queue. */
    firstMs: 50,
    longestMs: 800,
    /** The longest wait in a pool of one connection, which has none to spare. */
    soleConnectionMs: 20,
    /** Work counts as stuck once all work on its tables has met locks for this long. */
    stuckMs: 100,
    /** A lock that was met is forgotten after this long. */
    recentMs: 2_000,
  },

  /** Open subscriptions. The first three are the defaults of the gateway's `limits` option. */
  subscriptions: {
    max: 40_000,
    maxPerCaller: 500,
    maxAnonymous: 20_000,
    /** Events of one operation that run at once. An upstream can queue this many, so it doesn't refuse a popular change. */
    eventsAtOnce: 500,
    /** WebSocket operations in the admission queue at once, so that a burst of them can't fill it. */
    admittingAtOnce: 256,
    /** A WebSocket is not read while this many of its operations wait to be admitted. */
    maxWaitingPerSocket: 32,
    /** Nor is it read with this much unsent. Events stop well before, so a slow reader can still unsubscribe. */
    maxUnsentBytesPerSocket: MIB,
  },

  /** Request bodies in memory, for each endpoint. */
  bodies: {
    /** All bodies together may take as much as this many of the largest size allowed, up to `maxBytes`. */
    largestHeld: 32,
    maxBytes: 128 * MIB,
    /** A smaller body is never refused for lack of room. The number of requests bounds those. */
    smallBytes: 16 * KIB,
    /** When more bodies than this are still arriving, the oldest is refused. */
    maxArriving: 2_500,
  },

  /** Large responses that clients have not read yet. */
  responses: {
    /** The kernel takes a smaller response whole, whether or not the client reads it. */
    largeBytes: 64 * KIB,
    maxUnsentBytes: 64 * MIB,
    /** Results that wait may share their values or not, so their memory is measured as the heap's growth. */
    maxHeapGrowthBytes: 128 * MIB,
    maxWaitMs: 15_000,
    /** Node closes a socket that has made no progress between two checks this far apart. */
    stalledMs: 15_000,
    /** The same while others wait. Progress shows only when a third of the kernel's buffer is free, so it can't be less. */
    stalledWhileFullMs: 4_000,
  },
} as const;
