import { getDirective, MapperKind, mapSchema } from '@graphql-tools/utils';
import { type GraphQLSchema, isSpecifiedDirective, printSchema } from 'graphql';
import { inputsWithDefaults, literalOf } from '../values/default-values.ts';
import { federationName } from './federation-link.ts';
import { FEDERATION_FIELDS } from './merge-resolvers.ts';

/** What a router composes: the same text as `{ _service { sdl } }`. */
export function printSubgraphSdl(schema: GraphQLSchema): string {
  const service = schema.getQueryType()!.getFields()._service!.resolve as () => { sdl: string };
  return service().sdl;
}

/** What clients write operations against: no federation machinery, and nothing `@inaccessible`. */
export function printApiSchema(schema: GraphQLSchema): string {
  const inaccessible = federationName(schema, 'inaccessible');
  const unlessHidden = <Element extends Parameters<typeof getDirective>[1]>(
    element: Element,
  ): Element | null => (getDirective(schema, element, inaccessible) ? null : element);
  const isMachinery = (name: string): boolean =>
    /^(_Any|_Entity|_Service|(link|federation)__\w+)$/.test(name);

  return printWithDefaults(
    mapSchema(schema, {
      [MapperKind.TYPE]: (type) => (isMachinery(type.name) ? null : unlessHidden(type)),
      [MapperKind.FIELD]: (field, name) => (FEDERATION_FIELDS.includes(name) ? null : unlessHidden(field)),
      [MapperKind.ARGUMENT]: unlessHidden,
      [MapperKind.ENUM_VALUE]: unlessHidden,
      [MapperKind.DIRECTIVE]: (directive) =>
        isSpecifiedDirective(directive) || directive.locations.some((at) => OPERATION_LOCATIONS.test(at))
          ? directive
          : null,
    }),
  );
}

/** printSchema rounds some defaults and fails on others. So each is marked in the name, and put in afterwards. */
function printWithDefaults(copy: GraphQLSchema): string {
  const literals = inputsWithDefaults(copy).map((input, index) => {
    const literal = literalOf(copy, input);
    Object.assign(input, { name: `${input.name}__default${index}`, defaultValue: undefined });
    return literal;
  });
  return printSchema(copy).replaceAll(
    /__default(\d+)(: [\w[\]!]+)/g,
    (_, index: string, type: string) => `${type} = ${literals[Number(index)]}`,
  );
}

const OPERATION_LOCATIONS = /^(QUERY|MUTATION|FIELD|VARIABLE_DEFINITION)$|FRAGMENT/;
