import { pascalCase } from '../../source/names.ts';
import { latinize } from './latinize.ts';

/** These type names belong to GraphQL or the gateway, or would collide in the resolvers' types or in MikroORM. */
const RESERVED =
  `Query Mutation Subscription String Int Float Boolean ID BreakwaterErrorCode Array ReadonlyArray Record Omit Pick
  Partial Required Readonly Promise Object Number Date Buffer RegExp Uint8Array Symbol Function AsyncIterable NonNullable Maybe InputMaybe
  Exact MakeOptional MakeMaybe MakeEmpty Incremental Scalars Context Snapshot InferEntity Resolver Resolvers ResolverFn ResolversTypes
  ResolversParentTypes RequireFields SubscriptionObject SubscriptionResolver FederationTypes ReferenceResolver
  ArrayType BigIntType BlobType DateType DecimalType DoubleType JsonType TextColumnType ArrayColumnType`.split(
    /\s+/,
  );

/** The generated resolver types derive a name with each of these suffixes from every type. */
const DERIVED = ['', 'Entity', 'Snapshot', 'Resolvers'];

/** Hands out names of types. No two differ only in case, as each may also name a file. */
export class TypeNames {
  readonly #taken = new Set<string>();

  constructor(taken: Iterable<string>) {
    for (const name of RESERVED) this.#taken.add(name.toLowerCase());
    for (const name of taken) this.#take(name);
  }

  /** Returns the first candidate that is free. If none is, it adds a number to the last. */
  claim(...candidates: [string, ...string[]]): string {
    const isFree = (name: string): boolean =>
      DERIVED.every((end) => !this.#taken.has((name + end).toLowerCase()));
    let name = candidates.find(isFree);
    for (let number = 2; name === undefined; number += 1)
      name = [`${candidates.at(-1)}${number}`].find(isFree);
    this.#take(name);
    return name;
  }

  #take(name: string): void {
    for (const end of DERIVED) this.#taken.add((name + end).toLowerCase());
  }
}

/** `prefix` goes before a name that starts with a digit. */
export function typeName(text: string, prefix: string): string {
  return pascalCase(latinize(text)).replace(/^(?=\d)/, prefix);
}
