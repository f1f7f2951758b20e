import { argumentsOf } from '../model/operation.ts';
import type { Service } from '../model/service.ts';
import {
  type DataDirection,
  fieldsOf,
  type NamedShape,
  reachableShapes,
  type TypeShape,
} from '../model/shape.ts';
import { camelCase, isGraphqlName, Names, pascalCase } from '../../source/names.ts';

const BUILT_IN = { string: 'String', base64: 'String', int: 'Int', float: 'Float', boolean: 'Boolean' };

/** Names a service's types and root fields in GraphQL, clear of those that the project has already. */
export class GraphqlTypes {
  readonly outputs: ReadonlyMap<NamedShape, string>;
  readonly inputs: ReadonlyMap<NamedShape, string>;
  /** The root fields' names, by operation name. */
  readonly rootFields: ReadonlyMap<string, string>;
  /** The custom scalars that `reference` has used so far. */
  readonly scalars = new Map<'BigInt' | 'JSON', string>();
  readonly #scalarNames: Record<'BigInt' | 'JSON', string>;

  constructor({ name, operations }: Service, taken: Iterable<string>) {
    const names = new Names([...taken, 'Query', 'Mutation', 'Subscription']);
    const prefix = pascalCase(name);
    this.#scalarNames = { BigInt: names.claim(`${prefix}BigInt`), JSON: names.claim(`${prefix}JSON`) };
    const nameAll = (roots: TypeShape[], direction: DataDirection): Map<NamedShape, string> => {
      const shapes = reachableShapes(roots, direction).filter((shape) => hasOwnType(shape, direction));
      return new Map(shapes.map((shape) => [shape, names.claim(prefix + typeName(shape, direction))]));
    };
    this.outputs = nameAll(
      operations.map(({ response }) => response.shape),
      'output',
    );
    this.inputs = nameAll(
      operations.flatMap(argumentsOf).map(({ shape }) => shape),
      'input',
    );
    this.rootFields = new Map(
      operations.map((operation) => [
        operation.name,
        names.claim(camelCase(name) + pascalCase(operation.name)),
      ]),
    );
  }

  reference(shape: TypeShape, direction: DataDirection): string {
    switch (shape.kind) {
      case 'list':
        return `[${this.reference(shape.item, direction)}${direction === 'input' && !shape.nullableItems ? '!' : ''}]`;
      case 'enum':
      case 'object': {
        const own = (direction === 'input' ? this.inputs : this.outputs).get(shape);
        return own ?? (shape.kind === 'enum' ? 'String' : this.#scalar('JSON'));
      }
      case 'bigint':
        return this.#scalar('BigInt');
      case 'map':
      case 'json':
        return this.#scalar('JSON');
      default:
        return BUILT_IN[shape.kind];
    }
  }

  #scalar(kind: 'BigInt' | 'JSON'): string {
    this.scalars.set(kind, this.#scalarNames[kind]);
    return this.#scalarNames[kind];
  }
}

function hasOwnType(shape: NamedShape, direction: DataDirection): boolean {
  if (shape.kind === 'object') return fieldsOf(shape, direction).length > 0;
  // An enum gets its own type only as an input. In an output, a value that the service adds later would be an error.
  return (
    direction === 'input' &&
    shape.values.every((value) => isGraphqlName(value) && !/^(true|false|null)$/.test(value))
  );
}

function typeName({ kind, name }: NamedShape, direction: DataDirection): string {
  const base = name.replace(/^_/, '');
  return kind === 'object' && direction === 'input' ? base.replace(/(Input)?$/, 'Input') : base;
}
