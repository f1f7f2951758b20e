import type { SchemaKind } from './schema-facts.ts';

/** The type of a value, as far as both GraphQL and TypeScript can express it. */
export type TypeShape =
  // A map is an object with any keys, and json is any value at all.
  | { readonly kind: Exclude<SchemaKind, 'array' | 'object'> | 'map' | 'json' }
  | { readonly kind: 'list'; readonly item: TypeShape; readonly nullableItems: boolean }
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
  readonly fields: ShapeField[];
  /** The name of the GraphQL field that holds the properties which the document allows but doesn't list. */
  others?: string;
}

export interface ShapeField {
  /** The field's name in GraphQL. */
  readonly name: string;
  /** The field's name as the service spells it. */
  readonly wireName: string;
  readonly shape: TypeShape;
  readonly required: boolean;
  readonly nullable?: boolean;
  readonly onlyIn?: DataDirection;
  readonly description?: string;
  readonly deprecated?: boolean;
}

export type DataDirection = 'input' | 'output';

export function innermost(shape: TypeShape): TypeShape {
  return shape.kind === 'list' ? innermost(shape.item) : shape;
}

/** Returns the fields that exist in this direction, or all fields if none is given. */
export function fieldsOf(shape: ObjectShape, direction?: DataDirection): ShapeField[] {
  return shape.fields.filter(({ onlyIn }) => !direction || !onlyIn || onlyIn === direction);
}

/** The enums and objects that these shapes lead to, in the order they are met. */
export function reachableShapes(roots: readonly TypeShape[], direction?: DataDirection): NamedShape[] {
  const found = new Set(roots.map(innermost));
  for (const shape of found) {
    if (shape.kind === 'object')
      for (const field of fieldsOf(shape, direction)) found.add(innermost(field.shape));
  }
  return [...found].filter((shape) => 'name' in shape);
}
