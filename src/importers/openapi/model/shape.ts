import type { Kind } from './schema-facts.ts';

/** The type of a value, as far as both GraphQL and TypeScript can say it. */
export type Shape =
  // A map is an object with any keys, and json is any value at all.
  | { readonly kind: Exclude<Kind, 'array' | 'object'> | 'map' | 'json' }
  | { readonly kind: 'list'; readonly item: Shape; readonly nullableItems: boolean }
  | NamedShape;

export type NamedShape = EnumShape | ObjectShape;

export interface EnumShape {
  readonly kind: 'enum';
  name: string;
  readonly values: readonly string[];
}

export interface ObjectShape {
  readonly kind: 'object';
  name: string;
  readonly description?: string;
  readonly fields: Field[];
  /** The name of the GraphQL field that holds the properties which the document allows but doesn't list. */
  others?: string;
}

export interface Field {
  /** In GraphQL. */
  readonly name: string;
  /** As the service spells it. */
  readonly wireName: string;
  readonly shape: Shape;
  readonly required: boolean;
  readonly nullable?: boolean;
  readonly onlyIn?: Direction;
  readonly description?: string;
  readonly deprecated?: boolean;
}

export type Direction = 'input' | 'output';

export function innermost(shape: Shape): Shape {
  return shape.kind === 'list' ? innermost(shape.item) : shape;
}

/** Without a direction, all of them. */
export function fieldsOf(shape: ObjectShape, direction?: Direction): Field[] {
  return shape.fields.filter(({ onlyIn }) => !direction || !onlyIn || onlyIn === direction);
}

/** The enums and objects that these shapes lead to, in the order they are met. */
export function reachableShapes(roots: readonly Shape[], direction?: Direction): NamedShape[] {
  const found = new Set(roots.map(innermost));
  for (const shape of found) {
    if (shape.kind === 'object')
      for (const field of fieldsOf(shape, direction)) found.add(innermost(field.shape));
  }
  return [...found].filter((shape) => 'name' in shape);
}
