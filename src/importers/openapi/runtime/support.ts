import type { GraphQLScalarType } from 'graphql';

export { bytes, jsonText, multipart } from './bodies.ts';
export { field, fieldsExcept, fromInput, trueIfEmpty } from './fields.ts';
export { bigIntScalar, jsonScalar } from './scalars.ts';

type Resolver = (parent: never, args: never, context: never, info: never) => unknown;

/** Each imported resolver states the type of its own arguments. */
export type Resolvers = Readonly<Record<string, GraphQLScalarType | Readonly<Record<string, Resolver>>>>;
