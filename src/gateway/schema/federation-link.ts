import { FEDERATION_SPEC_IDENTITY } from '@apollo/subgraph';
import { getDirective, getDirectiveInExtensions } from '@graphql-tools/utils';
import {
  type ASTNode,
  type ConstDirectiveNode,
  type GraphQLSchema,
  Kind,
  parse,
  valueFromASTUntyped,
} from 'graphql';

interface Link {
  readonly url: string;
  readonly as?: string;
  readonly import?: readonly (string | { readonly name: string; readonly as?: string })[];
}

const IMPORTS =
  'key requires provides external extends shareable override inaccessible tag composeDirective interfaceObject';

/** For a project that brings no link of its own. Version 2.3 has all of these, and older routers know it. */
export const DEFAULT_FEDERATION_LINK = parse(
  `extend schema @link(
    url: "${FEDERATION_SPEC_IDENTITY}/v2.3"
    import: ${JSON.stringify(IMPORTS.split(' ').map((name) => `@${name}`))}
  )`,
  { noLocation: true },
).definitions[0]!;

export function argumentsOf(directive: ConstDirectiveNode): object {
  return Object.fromEntries(
    (directive.arguments ?? []).map(({ name, value }) => [name.value, valueFromASTUntyped(value)]),
  );
}

export function findFederationLink(nodes: readonly (ASTNode | null | undefined)[]): Link | undefined {
  return nodes
    .filter((node) => node?.kind === Kind.SCHEMA_DEFINITION || node?.kind === Kind.SCHEMA_EXTENSION)
    .flatMap((node) => node.directives ?? [])
    .filter((directive) => directive.name.value === 'link')
    .map((directive) => argumentsOf(directive) as Link)
    .find(isFederationLink);
}

function isFederationLink({ url }: Link): boolean {
  return String(url).startsWith(`${FEDERATION_SPEC_IDENTITY}/`);
}

/** A schema that was made in code has its directives in `extensions.directives`. */
function linkOf(schema: GraphQLSchema): Link | undefined {
  const inCode = getDirectiveInExtensions({ extensions: schema.extensions }, 'link') as Link[] | undefined;
  return findFederationLink([schema.astNode, ...schema.extensionASTNodes]) ?? inCode?.find(isFederationLink);
}

/** What this schema calls one of federation's directives: a link may rename it or leave it in its namespace. */
export function federationName(schema: GraphQLSchema, directive: string): string {
  const link = linkOf(schema);
  if (!link) return directive;
  const imported = link.import
    ?.map((entry) => (typeof entry === 'string' ? { name: entry, as: undefined } : entry))
    .find(({ name }) => name === `@${directive}`);
  return imported ? (imported.as ?? imported.name).slice(1) : `${link.as ?? 'federation'}__${directive}`;
}

export function hasServiceField(schema: GraphQLSchema): boolean {
  return '_service' in schema.getQueryType()!.getFields();
}

/** Whether the schema's author gave it a `@key`, a federation link or `_service`. */
export function asksForFederation(schema: GraphQLSchema): boolean {
  // `buildSubgraph` adds a link and `_service` to every SDL, so those say nothing.
  const hasDefaultLink = schema.extensionASTNodes.some((node) => node === DEFAULT_FEDERATION_LINK);
  if (!hasDefaultLink && (linkOf(schema) ?? hasServiceField(schema))) return true;
  const key = federationName(schema, 'key');
  return Object.values(schema.getTypeMap()).some((type) => getDirective(schema, type, key));
}
