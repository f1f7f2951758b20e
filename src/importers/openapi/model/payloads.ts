import type { ApiDocument } from '../document/api-document.ts';
import { asNode, asText, isTrue, type JsonNode } from '../document/json-node.ts';
import { ImportError } from '../import-error.ts';
import type { ShapeBuilder } from './shape-builder.ts';
import type { TypeShape } from './shape.ts';
import { fieldStyles, type ParameterStyle } from './styles.ts';

/** The body formats in order of preference, for an operation that offers several. */
const FORMATS = [
  ['json', /^application\/json\b/],
  ['json', /[/+]json(?![\w+-])|^\*\/\*|^application\/(\*|x-amz-json)/],
  ['form', /x-www-form-urlencoded/],
  ['multipart', /^multipart\/form-data/],
  ['text', /^text\/|[/+-](xml|yaml|ndjson|jsonl|graphql|jwt|javascript)\b/],
  ['bytes', /^/],
] as const;

type Format = (typeof FORMATS)[number][0];

interface Media {
  readonly format: Format;
  readonly type: string;
  readonly definition: JsonNode;
}

export interface RequestBody {
  readonly format: Format;
  /** Set only if the format doesn't imply the content type. */
  readonly contentType: string | undefined;
  /** The styles of a form's fields, by the service's names for them. */
  readonly styles: ReadonlyMap<string, ParameterStyle>;
  readonly shape: TypeShape;
  readonly required: boolean;
  readonly description: string | undefined;
}

export interface ResponseBody {
  /** `undescribed` means that the document gives no content, although the status allows some. */
  readonly format: 'json' | 'text' | 'bytes' | 'empty' | 'undescribed';
  /** The Accept header. It is set only if the response is not plain application/json. */
  readonly accept?: string;
  readonly shape: TypeShape;
}

export function readBody(
  body: JsonNode,
  name: string,
  shapes: ShapeBuilder,
  warn: (problem: string) => void,
): RequestBody | undefined {
  const media = chooseMedia(body, shapes);
  if (!media) return undefined;
  const { format, type, definition } = media;
  const isForm = format === 'form' || format === 'multipart';
  const shape = rawShape(format) ?? shapes.build(definition.schema, name);
  const implied = isForm || /^application\/json\s*(;\s*charset|$)/.test(type);
  const concreteType = type.includes('*')
    ? format === 'json'
      ? undefined
      : 'application/octet-stream'
    : type;
  return {
    format,
    // Text is always sent as UTF-8, whatever charset the document names.
    contentType: implied
      ? undefined
      : concreteType?.replace(/(?<=charset=)[^;]+/, format === 'bytes' ? '$&' : 'utf-8'),
    styles: isForm ? fieldStyles(definition, shape, warn) : new Map(),
    shape,
    required: isTrue(body.required),
    description: asText(body.description),
  };
}

export function readResponse(
  responses: JsonNode,
  name: string,
  shapes: ShapeBuilder,
  document: ApiDocument,
): ResponseBody {
  const statuses = Object.keys(responses);
  const successes = statuses.filter((status) => status.startsWith('2'));
  if (successes.length === 0 && statuses.some((status) => /^(101|30[12378])$/.test(status))) {
    throw new ImportError('it answers only with a redirect or an upgrade, which the gateway does not follow');
  }
  // If there is a success status, `default` describes the errors.
  const chosen = successes.length > 0 ? successes : statuses.filter((status) => status === 'default');
  const withBody = chosen.filter((status) => status !== '204' && status !== '205');
  if (chosen.length > 0 && withBody.length === 0) return { format: 'empty', shape: { kind: 'boolean' } };

  const media = withBody.flatMap((status) => chooseMedia(document.follow(responses[status]), shapes) ?? []);
  const json = media.filter(({ format }) => format === 'json');
  const first = json[0] ?? media[0];
  if (!first) return { format: 'undescribed', shape: { kind: 'json' } };
  if (first.type.startsWith('text/event-stream')) throw new ImportError('it answers with a stream of events');
  const accept = /^application\/json\s*(;\s*charset|$)|\*/.test(first.type) ? undefined : first.type;
  if (first.format !== 'json') {
    const format = first.format === 'text' || first.format === 'form' ? 'text' : 'bytes';
    return { format, accept, shape: rawShape(format)! };
  }
  const schemas = json.map(({ definition }) => definition.schema).filter(Boolean);
  return {
    format: 'json',
    accept,
    shape: shapes.build(schemas.length > 1 ? { anyOf: schemas } : schemas[0], name),
  };
}

function rawShape(format: Format): TypeShape | undefined {
  if (format === 'text') return { kind: 'string' };
  return format === 'bytes' ? { kind: 'base64' } : undefined;
}

function chooseMedia({ content }: JsonNode, shapes: ShapeBuilder): Media | undefined {
  const offers = Object.entries(asNode(content)).map(([type, definition]) => ({
    type: type
      .replaceAll(/[^ -~]/g, '')
      .trim()
      .toLowerCase(),
    definition: asNode(definition),
  }));
  for (const [format, pattern] of FORMATS) {
    const offer = offers.find(({ type }) => pattern.test(type));
    if (!offer) continue;
    // Document generators often list a file under the default media type, which is JSON or a wildcard. It is still
    // bytes.
    const { kinds } = shapes.reader.read(offer.definition.schema);
    if (format !== 'json' || kinds.size !== 1 || !kinds.has('base64')) return { ...offer, format };
    return { ...(offers.find(({ type }) => !pattern.test(type)) ?? offer), format: 'bytes' };
  }
  return undefined;
}
