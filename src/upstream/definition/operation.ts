import { milliseconds } from '../../core/values/duration.ts';
import { USUAL_KEY_LIFETIME_MS } from '../../core/write-journal.ts';
import type { RefusalOf } from '../outcome.ts';
import type {
  AbsenceOptions,
  FunctionContext,
  FunctionOptions,
  HttpOptions,
  KeyOptions,
  ReadOptions,
  Refusals,
  Styles,
} from './operation-options.ts';
import type { InputOf, OutputOf, Schema } from './schema.ts';

export type OperationKind = 'read' | 'idempotentWrite' | 'write';
export type OperationFunction<Input = unknown, Result = unknown> = (
  input: Input,
  context: FunctionContext,
) => Promise<Result>;

export type AnyOptions = Omit<HttpOptions, 'classify'> &
  FunctionOptions &
  ReadOptions &
  AbsenceOptions &
  KeyOptions;

export interface Operation<Kind = OperationKind, Input = unknown, Value = unknown, Refusal = unknown> {
  readonly kind: Kind;
  /** A route such as `'GET /balances/{memberId}'`, or a function. */
  readonly target: string | OperationFunction;
  readonly options: AnyOptions;
  /** This property is never set. It only carries the operation's types. */
  readonly types?: { input: Input; value: Value; refusal: Refusal };
}

type Scalar = string | number | bigint | boolean;
type PathNames<Route> = Route extends `${string}{${infer Name}}${infer Rest}`
  ? Name | PathNames<Rest>
  : never;
type QueryInput<Query> = Query extends Schema
  ? {} extends InputOf<Query>
    ? { readonly query?: InputOf<Query> }
    : { readonly query: InputOf<Query> }
  : { readonly query?: object };
type BodyInput<Body> =
  undefined extends InputOf<Body> ? { readonly body?: InputOf<Body> } : { readonly body: InputOf<Body> };

/** A value with a style may be a list or an object. */
type PathInput<Route, Styled> = {
  readonly [Name in PathNames<Route>]: Styled extends { path: Record<Name, unknown> } ? unknown : Scalar;
};
type HeaderValue<Styled> = Styled extends { headers: object }
  ? unknown
  : Scalar | readonly Scalar[] | null | undefined;
type CookieInput<Styled> = Styled extends { cookies: infer Named }
  ? { readonly cookies?: { readonly [Name in keyof Named]?: unknown } }
  : unknown;

export type HttpInput<Route, Body, Query, Styled> = PathInput<Route, Styled> & {
  readonly headers?: Readonly<Record<string, HeaderValue<Styled>>>;
} & CookieInput<Styled> &
  BodyInput<Body> &
  QueryInput<Query>;

type Checked<Returns, Result> = Returns extends Schema ? OutputOf<Returns> : Result;
type OrNull<Value, NullOn> = NullOn extends readonly number[] ? Value | null : Value;
type MaybeSchema = Schema | undefined;

interface DefineRead {
  <
    Route extends string,
    Returns extends MaybeSchema = undefined,
    Declared extends Refusals = {},
    Body extends MaybeSchema = undefined,
    Query extends MaybeSchema = undefined,
    NullOn extends readonly number[] | undefined = undefined,
    Styled extends Styles = {},
  >(
    route: Route,
    options?: HttpOptions<Returns, Declared, Body, Query, Styled> &
      AbsenceOptions<NullOn> &
      NoInfer<ReadOptions<HttpInput<Route, Body, Query, Styled>, OrNull<OutputOf<Returns>, NullOn>>>,
  ): NoInfer<
    Operation<
      'read',
      HttpInput<Route, Body, Query, Styled>,
      OrNull<OutputOf<Returns>, NullOn>,
      RefusalOf<Declared>
    >
  >;

  <Input, Result, Returns extends MaybeSchema = undefined, Declared extends Refusals = {}>(
    call: OperationFunction<Input, Result>,
    options?: FunctionOptions<Returns, Declared, NoInfer<Result>> &
      NoInfer<ReadOptions<Input, Checked<Returns, Result>>>,
  ): NoInfer<Operation<'read', Input, Checked<Returns, Result>, RefusalOf<Declared>>>;
}

interface DefineWrite<Kind, MoreOptions> {
  <
    Route extends string,
    Returns extends MaybeSchema = undefined,
    Declared extends Refusals = {},
    Body extends MaybeSchema = undefined,
    Query extends MaybeSchema = undefined,
    Styled extends Styles = {},
  >(
    route: Route,
    options?: HttpOptions<Returns, Declared, Body, Query, Styled> & MoreOptions,
  ): NoInfer<Operation<Kind, HttpInput<Route, Body, Query, Styled>, OutputOf<Returns>, RefusalOf<Declared>>>;

  <Input, Result, Returns extends MaybeSchema = undefined, Declared extends Refusals = {}>(
    call: OperationFunction<Input, Result>,
    options?: FunctionOptions<Returns, Declared, NoInfer<Result>> & Omit<MoreOptions, 'idempotencyHeader'>,
  ): NoInfer<Operation<Kind, Input, Checked<Returns, Result>, RefusalOf<Declared>>>;
}

/** Returns how long the provider keeps the write's key, or undefined if the write is safe to repeat at any time. */
export function keyLifetimeOf({ options }: Operation): number | undefined {
  const { idempotencyHeader, keyLifetime = idempotencyHeader === false ? Infinity : USUAL_KEY_LIFETIME_MS } =
    options;
  return keyLifetime === Infinity ? undefined : milliseconds(keyLifetime, 'keyLifetime');
}

function define(kind: OperationKind): unknown {
  return (target: Operation['target'], options: AnyOptions = {}): Operation => ({ kind, target, options });
}

/** Defines an operation that changes nothing, whatever its HTTP method. It is retried and failed over freely. */
export const read = define('read') as DefineRead;

/**
 * Defines a write that takes effect once, however often it is sent with one key. Once it may have worked, it is retried
 * only at that provider.
 */
export const idempotentWrite = define('idempotentWrite') as DefineWrite<'idempotentWrite', KeyOptions>;

/** Defines a write that is never sent again once it may have worked. */
export const write = define('write') as DefineWrite<'write', unknown>;
