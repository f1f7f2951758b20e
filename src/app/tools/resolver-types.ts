import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { filterSchema } from '@graphql-tools/utils';
import { type GraphQLSchema, isObjectType, parse } from 'graphql';
import { StartupError } from '../../core/startup-error.ts';
import { buildSubgraph } from '../../gateway/schema/build-subgraph.ts';
import { printSubgraphSdl } from '../../gateway/schema/print-schema.ts';
import { ARGUMENT_TYPES } from '../../importers/tables/runtime/column-scalar.ts';
import { missingGenerator } from './type-generator.ts';
import { listModules, readSchemaFiles } from '../project/project-files.ts';
import { isEntity } from '../definitions.ts';
import { loadEntityModules } from '../project/project.ts';

export const RESOLVER_TYPES_FILE = 'resolvers/types.generated.ts';

/**
 * Matches the second signature of a subscription's `resolve`. With two signatures, TypeScript can't infer its
 * parameters.
 */
const SECOND_RESOLVE = /resolve\?: SubscriptionResolveFn<.*/;

/** `db.page` counts only when it is asked to, so its `totalCount` is a promise. GraphQL awaits that like any other field. */
const COUNTED_LATER =
  "type CountedLater<T> = 'totalCount' extends keyof T ? Omit<T, 'totalCount'> & { readonly totalCount: Promise<number> } : never;";

/** The resolvers of a type that is named like an entity get that entity's snapshot as their parent. */
export async function generateResolverTypes(root: string): Promise<string> {
  const missing = missingGenerator();
  if (missing) throw new StartupError(missing);
  const [{ codegen }, typescript, resolvers] = await Promise.all([
    import('@graphql-codegen/core'),
    import('@graphql-codegen/typescript'),
    import('@graphql-codegen/typescript-resolvers'),
  ]);
  const schema = buildSubgraph(await readSchemaFiles(root));
  const entities = (await loadEntityModules(root)).flatMap(({ name: file, exports }) =>
    Object.keys(exports)
      .filter((name) => isEntity(exports[name]) && isObjectType(schema.getType(name)))
      .map((name) => ({ name, file })),
  );
  const hasCounts = Object.values(schema.getTypeMap()).some(
    (type) => isObjectType(type) && 'totalCount' in type.getFields(),
  );
  const types = await codegen({
    filename: RESOLVER_TYPES_FILE,
    schema: parse(printSubgraphSdl(schema)),
    schemaAst: withoutFederationFields(schema),
    documents: [],
    plugins: [{ typescript: {} }, { resolvers: {} }],
    pluginMap: { typescript, resolvers },
    config: {
      contextType: 'breakwater#Context',
      mappers: Object.fromEntries(entities.map(({ name }) => [name, `${name}Snapshot`])),
      scalars: await columnScalarTypes(root),
      defaultScalarType: 'unknown',
      enumsAsTypes: true,
      useTypeImports: true,
      immutableTypes: true,
      skipTypename: true,
      disableDescriptions: true,
      federation: true,
      ...(hasCounts && { resolverTypeWrapperSignature: 'Promise<T> | T | CountedLater<T>' }),
    },
  });
  return [
    '// Generated from schema/ by `breakwater types`. Do not edit.',
    '/* eslint-disable */',
    ...(entities.length > 0 ? ["import type { InferEntity, Snapshot } from 'breakwater';"] : []),
    ...entities.map(
      ({ name, file }) => `import type { ${name} as ${name}Entity } from ${JSON.stringify(`../${file}`)};`,
    ),
    schema.getSubscriptionType() ? types.replace(SECOND_RESOLVE, 'resolve?: undefined;') : types,
    ...entities.map(({ name }) => `type ${name}Snapshot = Snapshot<InferEntity<typeof ${name}Entity>>;`),
    ...(hasCounts ? [COUNTED_LATER] : []),
    '',
  ].join('\n');
}

/**
 * Finds the argument type of each `Name: columnScalar('Kind')`. The resolvers are read as text, as they may not load
 * yet.
 */
async function columnScalarTypes(root: string): Promise<Record<string, { input: string; output: string }>> {
  const sources = await Promise.all(
    listModules(root, 'resolvers/**/*').map((name) => readFile(join(root, name), 'utf8')),
  );
  const found = sources.flatMap((text) => [...text.matchAll(/^\s*(\w+): columnScalar\(['"](\w+)/gm)]);
  return Object.fromEntries(
    found.map(([, name, kind]) => [
      name!,
      { input: ARGUMENT_TYPES[kind as keyof typeof ARGUMENT_TYPES] ?? 'unknown', output: 'unknown' },
    ]),
  );
}

/** Removes federation's fields and types, which the gateway resolves itself. */
function withoutFederationFields(schema: GraphQLSchema): GraphQLSchema {
  return filterSchema({
    schema,
    rootFieldFilter: (_, name) => name !== '_service' && name !== '_entities',
    typeFilter: (name) => !['_Service', '_Entity', '_Any'].includes(name),
  });
}
