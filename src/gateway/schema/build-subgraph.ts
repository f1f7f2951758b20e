import { buildSubgraphSchema } from '@apollo/subgraph';
import {
  type DefinitionNode,
  type DocumentNode,
  type GraphQLError,
  type GraphQLSchema,
  Kind,
  parse,
  Source,
  type StringValueNode,
} from 'graphql';
import { validateSDL } from 'graphql/validation/validate.js';
import { errorCodes } from '../../core/error-codes.ts';
import { StartupError } from '../../core/startup-error.ts';
import { ACCESS_DIRECTIVES } from '../auth/access-rules.ts';
import { DEFAULT_FEDERATION_LINK, findFederationLink } from './federation-link.ts';

export interface SchemaSource {
  readonly name: string;
  readonly text: string;
}

export const ERROR_CODES = `
  "What the gateway itself puts in an error's \`extensions.code\`. The application may have more."
  enum BreakwaterErrorCode {
    ${Object.entries(errorCodes)
      .map(([code, meaning]) => `${JSON.stringify(meaning)} ${code}`)
      .join('\n')}
  }
`;

/** The project's types as a Federation 2 subgraph, without the project's resolvers. */
export function buildSubgraph(sources: readonly SchemaSource[]): GraphQLSchema {
  const written = sources.flatMap(parseSource);
  const link = findFederationLink(written) ? [] : [DEFAULT_FEDERATION_LINK];
  const builtIn = parse(ACCESS_DIRECTIVES + ERROR_CODES, { noLocation: true }).definitions;
  const document: DocumentNode = {
    kind: Kind.DOCUMENT,
    definitions: [...link, ...builtIn, ...joinRootTypes(written)],
  };
  try {
    return buildSubgraphSchema([{ typeDefs: document }]);
  } catch (error) {
    throw invalidSchema(error, document);
  }
}

function parseSource({ name, text }: SchemaSource): readonly DefinitionNode[] {
  // A file with nothing but comments in it yet is no mistake.
  if (text.replaceAll(/#.*/g, '').trim() === '') return [];
  try {
    return parse(new Source(text, name)).definitions;
  } catch (error) {
    throw invalidSchema(error);
  }
}

/** Lets each file write `type Query`, and confines `@public` or `@scope` on such a block to its own fields. */
function joinRootTypes(definitions: readonly DefinitionNode[]): DefinitionNode[] {
  const declared = definitions.flatMap((node) => ('operationTypes' in node && node.operationTypes) || []);
  const roots = ['Query', 'Mutation', 'Subscription', ...declared.map(({ type }) => type.name.value)];
  const defined = new Set<string>();
  return definitions.map((node) => {
    if (node.kind !== Kind.OBJECT_TYPE_DEFINITION && node.kind !== Kind.OBJECT_TYPE_EXTENSION) return node;
    if (!roots.includes(node.name.value)) return node;
    const { access = [], others } = Object.groupBy(node.directives ?? [], ({ name }) =>
      ['public', 'scope'].includes(name.value) ? 'access' : 'others',
    );
    const fields = node.fields?.map((field) => {
      const own = field.directives ?? [];
      const alreadyPublic = own.some(({ name }) => name.value === 'public');
      const added = access.filter(({ name }) => !(alreadyPublic && name.value === 'public'));
      return { ...field, directives: [...own, ...added] };
    });
    const kind = defined.has(node.name.value) ? Kind.OBJECT_TYPE_EXTENSION : Kind.OBJECT_TYPE_DEFINITION;
    defined.add(node.name.value);
    return {
      ...node,
      kind,
      description: rootDescription(node.name.value, definitions),
      directives: others,
      fields,
    };
  });
}

function rootDescription(name: string, definitions: readonly DefinitionNode[]): StringValueNode {
  const blocks = definitions.filter((node) => node.kind === Kind.OBJECT_TYPE_DEFINITION);
  const written = blocks.find((node) => node.name.value === name && node.description)?.description;
  return written ?? { kind: Kind.STRING, value: `The fields that a ${name} operation starts from.` };
}

function invalidSchema(error: unknown, document?: DocumentNode): StartupError {
  const { errors, message } = error as Error & { errors?: readonly GraphQLError[] };
  // The builder joins the SDL's errors into one message and drops their locations, so the SDL is validated again to
  // find them.
  const located = errors ?? (document ? validateSDL(document) : [error as GraphQLError]);
  const problems = located
    .filter((problem) => errors ?? message.includes(problem.message))
    .map(withLocations);
  return new StartupError('The schema is not valid:', problems.length > 0 ? problems : [message], {
    cause: error,
  });
}

function withLocations({ message, nodes, source, locations }: GraphQLError): string {
  const positions = nodes
    ? nodes.flatMap(({ loc }) => (loc ? `${loc.source.name}:${loc.startToken.line}` : []))
    : (locations ?? []).map(({ line }) => `${source?.name}:${line}`);
  return positions.length > 0 ? `${positions.join(' and ')}: ${message}` : message;
}
