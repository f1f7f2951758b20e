import { printSchemaWithDirectives } from '@graphql-tools/utils';
import { extendSchema, GraphQLSchema, type GraphQLUnionType, isSchema, parse, validateSchema } from 'graphql';
import { StartupError } from '../../core/startup-error.ts';
import { buildSubgraph, ERROR_CODES } from './build-subgraph.ts';
import { asksForFederation, hasServiceField } from './federation-link.ts';
import { printSubgraphSdl } from './print-schema.ts';

/**
 * Validates any schema, and adds the types that `buildSubgraph` gives an SDL. `subgraph` is the gateway's option.
 * The given schema is not changed.
 */
export function completeSchema(given: GraphQLSchema, subgraph?: boolean): GraphQLSchema {
  if (!isSchema(given))
    throw new StartupError(
      "`schema` must be a GraphQLSchema, such as Pothos's builder.toSchema() returns, from the one installed copy of graphql.",
    );
  // A schema keeps the result of its validation, so a new one is validated.
  const valid = new GraphQLSchema({ ...given.toConfig(), assumeValid: false });
  const problems = validateSchema(valid).map(({ message }) => message);
  if (problems.length > 0) throw new StartupError('The schema is not valid:', problems);

  const schema =
    !hasServiceField(valid) && (subgraph ?? asksForFederation(valid)) ? asSubgraph(valid) : valid;
  return schema.getType('BreakwaterErrorCode') ? schema : extendSchema(schema, parse(ERROR_CODES));
}

function asSubgraph(schema: GraphQLSchema): GraphQLSchema {
  // `buildSubgraph` declares the access directives itself.
  const directives = schema.getDirectives().filter(({ name }) => name !== 'public' && name !== 'scope');
  const text = printSchemaWithDirectives(new GraphQLSchema({ ...schema.toConfig(), directives }));
  const subgraph = buildSubgraph([{ name: 'the printed schema', text }]);
  const query = schema.getQueryType()!.name;
  const entities = (subgraph.getType('_Entity') as GraphQLUnionType | undefined)?.getTypes();
  const service = `type _Service { sdl: String } extend type ${query} { _service: _Service! }`;
  const lookUp = `scalar _Any union _Entity = ${entities?.join(' | ')}
    extend type ${query} { _entities(representations: [_Any!]!): [_Entity]! }`;
  const extended = extendSchema(schema, parse(entities ? service + lookUp : service));
  extended.getQueryType()!.getFields()._service!.resolve = () => ({ sdl: printSubgraphSdl(subgraph) });
  return extended;
}
