import { asNode, asText, isTrue, type JsonNode } from '../document/json-node.ts';
import { SWAGGER_STYLE } from '../document/upgrade-swagger.ts';
import { innermost, type TypeShape } from './shape.ts';

export type ParameterLocation = 'path' | 'query' | 'header' | 'cookie';

type StyleName =
  (typeof DELIMITED)[number] | 'simple' | 'label' | 'matrix' | 'form' | 'cookie' | 'deepObject' | 'json';

/** A parameter's style, in the form that the datasource's `styles` option takes. */
export interface ParameterStyle {
  readonly style: StyleName;
  readonly explode?: boolean;
  readonly items?: StyleName;
  readonly allowReserved?: boolean;
}

const DELIMITED = ['spaceDelimited', 'pipeDelimited', 'tabDelimited'] as const;

/**
 * The allowed styles for each location; the first is the default. Only Swagger has delimited lists outside the query.
 */
const STYLES: Record<ParameterLocation, readonly StyleName[]> = {
  path: ['simple', 'label', 'matrix', ...DELIMITED],
  query: ['form', 'deepObject', ...DELIMITED],
  header: ['simple', ...DELIMITED],
  cookie: ['form', 'cookie'],
};

/** Returns the parameter's style, or undefined if a datasource writes the value that way by default. */
export function parameterStyle(
  parameter: JsonNode,
  location: ParameterLocation,
  shape: TypeShape,
  warn: (problem: string) => void,
): ParameterStyle | undefined {
  const [mediaType] = Object.keys(asNode(parameter.content));
  if (mediaType !== undefined && (/json/i.test(mediaType) || !isScalar(shape))) return { style: 'json' };

  const style = declaredStyle(parameter, location, shape, warn);
  if (location === 'cookie' || style.allowReserved || /^(label|matrix)$/.test(style.style)) return style;
  const nestsAnyway = style.style === 'deepObject' && shape.kind !== 'list';
  return isScalar(shape) || nestsAnyway || (location === 'query' && repeats(style, shape))
    ? undefined
    : style;
}

/**
 * Returns the styles of the form fields that need one. By default a field is a name and a value, repeated for a list.
 */
export function fieldStyles(
  { encoding, schema }: JsonNode,
  form: TypeShape,
  warn: (problem: string) => void,
): Map<string, ParameterStyle> {
  const styles = new Map<string, ParameterStyle>();
  for (const { wireName, shape } of form.kind === 'object' ? form.fields : []) {
    const given = {
      ...asNode(asNode(asNode(schema).properties)[wireName]),
      ...asNode(asNode(encoding)[wireName]),
    };
    const style = fieldStyle(given, shape, (problem) => warn(`the field ${wireName} ${problem}`));
    if (style) styles.set(wireName, style);
  }
  return styles;
}

function fieldStyle(
  field: JsonNode,
  shape: TypeShape,
  warn: (problem: string) => void,
): ParameterStyle | undefined {
  if (['style', 'explode', 'allowReserved', SWAGGER_STYLE].some((key) => key in field)) {
    const style = declaredStyle(field, 'query', shape, warn);
    return !style.allowReserved && (isScalar(shape) || repeats(style, shape)) ? undefined : style;
  }
  // With no style, a field is written as its content type says, which for an object is JSON.
  if (/json/i.test(asText(field.contentType) ?? '')) return { style: 'json' };
  return isScalar(innermost(shape)) ? undefined : { style: 'json', explode: true };
}

function declaredStyle(
  owner: JsonNode,
  location: ParameterLocation,
  shape: TypeShape,
  warn: (problem: string) => void,
): ParameterStyle {
  const declared = { ...owner, ...asNode(owner[SWAGGER_STYLE]) };
  const [usual] = STYLES[location];
  const name = asText(declared.style) ?? usual!;
  const style = STYLES[location].find((each) => each.toLowerCase() === name.toLowerCase());
  if (!style && !isScalar(shape))
    warn(`has the style ${name}, which is not for a ${location}, and is sent as ${usual}`);
  const explode = isTrue(declared.explode ?? (name === 'form' || name === 'cookie'));
  const items = DELIMITED.find((each) => each === declared.itemStyle) ?? 'form';
  return {
    style: style ?? usual!,
    ...(explode && !isScalar(shape) && style !== 'deepObject' && { explode }),
    ...(SWAGGER_STYLE in owner && shape.kind === 'list' && shape.item.kind === 'list' && { items }),
    ...(location === 'query' && isTrue(declared.allowReserved) && { allowReserved: true }),
  };
}

function repeats({ explode, items }: ParameterStyle, shape: TypeShape): boolean {
  return shape.kind === 'list' && explode === true && items === undefined;
}

function isScalar({ kind }: TypeShape): boolean {
  return !['list', 'object', 'map', 'json'].includes(kind);
}
