import {
  type DataDirection,
  type ShapeField,
  fieldsOf,
  innermost,
  type ObjectShape,
  type TypeShape,
} from '../model/shape.ts';
import type { GraphqlTypes } from './graphql-types.ts';
import { block, indent, literal, property, quote } from '../../source/source-text.ts';

/** Generates the conversions for fields whose GraphQL name differs from the service's. Most types need none. */
export class Conversions {
  readonly #types: GraphqlTypes;
  readonly #converted = new Set<ObjectShape>();

  constructor(types: GraphqlTypes) {
    this.#types = types;
    const inputs = [...types.inputs.keys()].filter((shape) => shape.kind === 'object');
    const uses = inputs.flatMap((owner) => fieldsOf(owner, 'input').map(({ shape }) => ({ owner, shape })));
    const usesOf = Map.groupBy(uses, ({ shape }) => innermost(shape));
    for (const shape of inputs)
      if (shape.others || renamed(shape, 'input').length > 0) this.#converted.add(shape);
    for (const shape of this.#converted)
      for (const { owner } of usesOf.get(shape) ?? []) this.#converted.add(owner);
  }

  /** Returns the name of the function that converts an input of this shape to the service's names, if it needs one. */
  functionFor(given: TypeShape): string | undefined {
    const shape = innermost(given);
    return shape.kind === 'object' && this.#converted.has(shape)
      ? `from${this.#types.inputs.get(shape)}`
      : undefined;
  }

  inputFunctions(): string[] {
    return [...this.#converted].map((shape) => {
      const names = renamed(shape, 'input').map(({ name, wireName }) => property(name, quote(wireName)));
      const nested = fieldsOf(shape, 'input').flatMap((field) => {
        const convert = this.functionFor(field.shape);
        return convert ? property(field.name, convert) : [];
      });
      const rules = [
        names.length > 0 && `rename: ${literal(names)}`,
        nested.length > 0 && `convert: ${literal(nested)}`,
        shape.others !== undefined && `spread: ${quote(shape.others)}`,
      ].filter((rule) => rule !== false);
      const body = `return openapi.fromInput(input, ${literal(rules)});`;
      return `function ${this.functionFor(shape)}<Input>(input: Input): Input {\n${indent(body)}\n}`;
    });
  }

  outputResolvers(): string[] {
    return [...this.#types.outputs].flatMap(([shape, typeName]) => {
      if (shape.kind !== 'object') return [];
      const fields = renamed(shape, 'output').map(
        ({ name, wireName }) => `${name}: openapi.field(${quote(wireName)})`,
      );
      if (shape.others) {
        const known = shape.fields.map(({ wireName }) => quote(wireName));
        const list = known.join(', ').length < 50 ? known.join(', ') : `\n${indent(known.join(',\n'))},\n`;
        fields.push(`${shape.others}: openapi.fieldsExcept([${list}])`);
      }
      return fields.length > 0 ? `${typeName}: ${block(fields)}` : [];
    });
  }
}

function renamed(shape: ObjectShape, direction: DataDirection): ShapeField[] {
  return fieldsOf(shape, direction).filter(({ name, wireName }) => name !== wireName);
}
