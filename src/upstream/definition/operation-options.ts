import { z } from 'zod';
import type { Duration } from '../../core/values/duration.ts';
import type { UpstreamError } from '../upstream-error.ts';
import {
  anyDuration,
  type CallPolicyOptions,
  callPolicyShape,
  count,
  duration,
  someOf,
  statuses,
} from './policy-options.ts';
import type { Schema } from './schema.ts';

/** A refusal that is expected: by its HTTP status, its GraphQL error code, or as `classify` names it. */
export interface DeclaredRefusal {
  readonly status?: number;
  readonly code?: string;
  readonly body?: Schema;
}

export type Refusals = Readonly<Record<string, number | DeclaredRefusal>>;

/**
 * What a classifier says that a response means. `notSent` promises that nothing was done. So does `unauthorized`, which
 * adds that the provider rejected the gateway's own credentials. Undefined applies the default rules.
 */
export type Classification =
  | 'done'
  | 'notSent'
  | 'unauthorized'
  | 'inProgress'
  | 'unknown'
  | { readonly refused: string; readonly body?: unknown }
  | undefined;

export interface HttpResponse {
  readonly status: number;
  readonly headers: Readonly<Record<string, string | string[] | undefined>>;
  readonly body: unknown;
}

export type ArrayStyle = 'repeat' | 'comma' | 'space' | 'pipe' | 'brackets';

const styleName = z.enum([
  'simple',
  'label',
  'matrix',
  'form',
  'cookie',
  'spaceDelimited',
  'pipeDelimited',
  'tabDelimited',
  'deepObject',
  'json',
]);

/** How one value is serialized, in OpenAPI's terms. */
export interface Style {
  /**
   * `tabDelimited` is Swagger's `tsv`. `json` writes JSON text; with `explode`, only the objects in a list become JSON.
   */
  readonly style: z.infer<typeof styleName>;
  /** Writes each item or property as a parameter of its own. Default false, whatever the style. */
  readonly explode?: boolean;
  /** The style of the lists inside a list. */
  readonly items?: Style['style'];
  /** In a query or a form, leaves characters such as `/` and `:` as they are. */
  readonly allowReserved?: boolean;
  /** The name that the `matrix` style writes, if it differs from the parameter's name in the route. */
  readonly name?: string;
}

export type StyleMap = Readonly<Record<string, Style>>;

/** Styles by location and parameter name. The input's `cookies` are sent only if they are listed here. */
export type Styles = { readonly [Place in 'path' | 'query' | 'headers' | 'cookies' | 'body']?: StyleMap };

interface CommonOptions<Returns, Declared> extends CallPolicyOptions {
  /** Validates the answer. If it doesn't fit, a read is retried, and a write's outcome is unknown. */
  readonly returns?: Returns;
  readonly refusals?: Declared;
}

export interface HttpOptions<
  Returns = Schema,
  Declared = Refusals,
  Body = Schema,
  Query = Schema,
  Styled = Styles,
> extends CommonOptions<Returns, Declared> {
  readonly body?: Body;
  readonly query?: Query;
  /** The body's encoding. Default JSON. A raw body is text or bytes, and is sent unchanged. */
  readonly encoding?: 'json' | 'form' | 'raw';
  /** Gives a success's body as text or in Base64, instead of reading it as JSON. */
  readonly answer?: 'text' | 'base64';
  /** How a list is written. By default a query repeats the name, and a form uses brackets. */
  readonly arrays?: ArrayStyle;
  /** Overrides how single parameters and form fields are serialized. */
  readonly styles?: Styled;
  /** A GraphQL document. The input's `body` is then its variables, and the value is its `data`. */
  readonly graphql?: string;
  /** Statuses which promise that nothing was done, besides 429 and the upstream's own list. */
  readonly nothingDone?: readonly number[];
  /** Statuses which say that an earlier attempt is still running. For a write with a key, so does 409. */
  readonly inProgress?: readonly number[];
  readonly classify?: (answer: HttpResponse) => Classification;
}

export interface FunctionOptions<
  Returns = Schema,
  Declared = Refusals,
  Result = unknown,
> extends CommonOptions<Returns, Declared> {
  readonly classify?: (result: Result) => Classification;
  readonly classifyError?: (error: unknown) => Classification;
}

export interface FunctionContext {
  /** Aborted at the read timeout, and when nobody waits for a read any more. */
  readonly signal: AbortSignal;
  readonly provider: string;
  /**
   * Where the SDK must send its requests: this provider's stand-in, or else its address in `NAME_URL`. If it is
   * undefined, the SDK uses its own.
   */
  readonly url: string | undefined;
  /** The key is the same for every attempt of a write. */
  readonly idempotencyKey: string | undefined;
  /** Set on a `perTenant` upstream. */
  readonly tenant: string | undefined;
  /** The client's headers that `forwardHeaders` lists. On a `perTenant` upstream, also those that `auth` gave. */
  readonly headers: Readonly<Record<string, string>>;
}

export interface ReadOptions<Input = unknown, Value = unknown> {
  /**
   * Lets identical reads share one call. It is on by default for HTTP, and off for a function, which may send more than
   * its input shows.
   */
  readonly coalesce?: boolean;
  /** Makes a second attempt once the first is slower than usual, and takes the first answer. Default false. */
  readonly hedge?: boolean;
  readonly cache?: {
    readonly ttl: Duration;
    /** How long past `ttl` an answer may replace a call that fails or is overdue. Default 0. */
    readonly staleOnError?: Duration;
    /** The most answers in the cache. Default 1,000. */
    readonly maxEntries?: number;
  };
  /** Supplies a value when the upstream is busy or unavailable. The client gets a notice. */
  readonly fallback?: (input: Input, error: UpstreamError) => Value | Promise<Value>;
}

export interface AbsenceOptions<Statuses = readonly number[]> {
  /** Statuses that give null instead of an error. */
  readonly nullOn?: Statuses;
}

export interface KeyOptions {
  /** `Idempotency-Key` by default. False for a write that is safe to repeat without a key, such as a PUT. */
  readonly idempotencyHeader?: string | false;
  /** How long the provider keeps a key. After it, an unknown write is not sent again. Default 24 hours; may be `Infinity`. */
  readonly keyLifetime?: Duration;
}

export const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;

export const callback = z.custom((value) => typeof value === 'function', 'must be a function');
export const headerName = z.string().regex(HEADER_NAME, 'must be the name of a header');
const schema = z.custom(
  (value) => '~standard' in Object(value),
  'must be a Standard Schema, such as a zod type',
);

const commonShape = {
  ...callPolicyShape,
  returns: schema,
  refusals: z.record(
    z.string(),
    z.union([z.int(), someOf({ status: z.int(), code: z.string(), body: schema })]),
  ),
  classify: callback,
};

const styleMap = z.record(
  z.string(),
  z
    .strictObject({ explode: z.boolean(), items: styleName, allowReserved: z.boolean(), name: z.string() })
    .partial()
    .extend({ style: styleName }),
);

const httpShape = {
  ...commonShape,
  body: schema,
  query: schema,
  encoding: z.enum(['json', 'form', 'raw']),
  answer: z.enum(['text', 'base64']),
  arrays: z.enum(['repeat', 'comma', 'space', 'pipe', 'brackets']),
  styles: someOf({ path: styleMap, query: styleMap, headers: styleMap, cookies: styleMap, body: styleMap }),
  graphql: z.string(),
  nothingDone: statuses,
  inProgress: statuses,
};

const functionShape = { ...commonShape, classifyError: callback };

const readShape = {
  coalesce: z.boolean(),
  hedge: z.boolean(),
  cache: z.strictObject({
    ttl: anyDuration,
    staleOnError: duration.optional(),
    maxEntries: count.optional(),
  }),
  fallback: callback,
};

const keyLifetime = z.literal(Infinity).or(duration);

export const optionSchemas = {
  http: {
    read: someOf({ ...httpShape, ...readShape, nullOn: statuses }),
    idempotentWrite: someOf({
      ...httpShape,
      keyLifetime,
      idempotencyHeader: headerName.or(z.literal(false)),
    }),
    write: someOf(httpShape),
  },
  function: {
    read: someOf({ ...functionShape, ...readShape }),
    idempotentWrite: someOf({ ...functionShape, keyLifetime }),
    write: someOf(functionShape),
  },
};
