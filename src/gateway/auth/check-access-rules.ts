import { getDirective } from '@graphql-tools/utils';
import {
  type GraphQLNamedType,
  type GraphQLSchema,
  isEnumType,
  isInputObjectType,
  isInterfaceType,
  isObjectType,
  isUnionType,
} from 'graphql';
import { z } from 'zod';
import { ownTypes, rootTypes } from '../schema/copy-schema.ts';

type Element = Parameters<typeof getDirective>[1];

interface Place {
  readonly name: string;
  readonly element: Element;
  /** Whether a rule is enforced there. */
  readonly takesRules: boolean;
}

const scope = z.string().min(1);
const extension = z.strictObject({ public: z.boolean().optional(), scopes: z.array(scope).optional() });
const publicUses = z.array(z.strictObject({}));
const scopeUses = z.array(z.strictObject({ name: scope }));

/** Lists the rules that would not do what they seem to say. Nothing else checks a schema that another library built. */
export function accessRuleProblems(schema: GraphQLSchema): string[] {
  function problemAt({ element, takesRules }: Place): string | undefined {
    const rule = element.extensions?.breakwater;
    const [asPublic = [], scopes = []] = ['public', 'scope'].map((name) =>
      getDirective(schema, element, name),
    );
    if (rule === undefined && asPublic.length + scopes.length === 0) return undefined;
    if (!takesRules) return 'has an access rule, which has no effect there. Put it on a field';
    if (!extension.optional().safeParse(rule).success)
      return 'must have its rule as access({ public: true }) or access({ scopes: ["name"] })';
    if (!publicUses.safeParse(asPublic).success || !scopeUses.safeParse(scopes).success)
      return 'has a directive named like @public or @scope(name: String!), but with other arguments. Rename it';
    // In a project, this covers one block of the type. Other libraries merge the blocks, so it would open them all.
    if (asPublic.length > 0 && rootTypes(schema).some((root) => root === element))
      return 'has @public on the whole type. Put it on each field that needs no token';
    return undefined;
  }
  return ownTypes(schema)
    .flatMap(placesIn)
    .flatMap((place) => {
      const problem = problemAt(place);
      return problem ? `${place.name} ${problem}` : [];
    });
}

function placesIn(type: GraphQLNamedType): Place[] {
  const hasFields = isObjectType(type) || isInterfaceType(type);
  const members = isEnumType(type)
    ? type.getValues()
    : Object.values('getFields' in type ? type.getFields() : {});
  return [
    { name: type.name, element: type, takesRules: !isUnionType(type) && !isInputObjectType(type) },
    ...members.flatMap(
      (member: Element & { name: string; args?: readonly (Element & { name: string })[] }) => {
        const name = `${type.name}.${member.name}`;
        const args = member.args?.map((arg) => ({
          name: `${name}(${arg.name}:)`,
          element: arg,
          takesRules: false,
        }));
        return [{ name, element: member, takesRules: hasFields }, ...(args ?? [])];
      },
    ),
  ];
}
