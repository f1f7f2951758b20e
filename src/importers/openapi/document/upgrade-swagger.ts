import { upgradeFromTwoToThree } from '@scalar/openapi-upgrader/2.0-to-3.0';
import { ImportError } from '../import-error.ts';
import { asList, asNode, asText, isNode, type JsonNode } from './json-node.ts';

const FORM = 'application/x-www-form-urlencoded';

/** This extension carries a list's `collectionFormat` through the upgrade, as OpenAPI 3 can't express some formats. */
export const SWAGGER_STYLE = 'x-breakwater-style';

const DELIMITED = new Map<unknown, string>([
  ['ssv', 'spaceDelimited'],
  ['tsv', 'tabDelimited'],
  ['pipes', 'pipeDelimited'],
]);

export function upgradeSwagger(root: JsonNode): JsonNode {
  tidyMediaTypes(root);
  Object.values(asNode(root.parameters)).filter(isNode).forEach(keepCollectionFormat);
  for (const item of Object.values(asNode(root.paths)).filter(isNode)) {
    tidyParameters(item);
    for (const operation of Object.values(item).filter(isNode)) tidyOperation(operation, root);
  }
  try {
    return upgradeFromTwoToThree({ ...root, swagger: '2.0' });
  } catch (error) {
    throw new ImportError(`The document is not valid Swagger 2.0: ${(error as Error).message}`);
  }
}

/** Fixes the mistakes that would make the upgrader reject the whole document, or lose a schema. */
function tidyOperation(operation: JsonNode, root: JsonNode): void {
  tidyMediaTypes(operation);
  const fields = tidyParameters(operation).filter((parameter) => parameter.in === 'formData');
  const responses = asNode(operation.responses);
  for (const status of Object.keys(responses)) responses[status] = asNode(responses[status]);

  // The upgrader would make a form multipart if the document names no media type for it.
  const namesForm = asList(operation.consumes ?? root.consumes).some((type) =>
    /multipart/i.test(String(type)),
  );
  if (fields.length > 0 && !namesForm && fields.every(({ type }) => type !== 'file'))
    operation.consumes = [FORM];
}

function tidyMediaTypes(owner: JsonNode): void {
  for (const key of ['consumes', 'produces']) {
    const types = asList(owner[key]).map(String);
    if (types.length > 0) owner[key] = types;
    else delete owner[key];
  }
}

function tidyParameters(owner: JsonNode): JsonNode[] {
  const parameters = asList(owner.parameters).filter(isNode);
  for (const parameter of parameters.filter(({ $ref }) => !$ref)) {
    parameter.in = asText(parameter.in)?.toLowerCase().replace('formdata', 'formData') ?? 'nowhere';
    keepCollectionFormat(parameter);
  }
  if ('parameters' in owner) owner.parameters = parameters;
  return parameters;
}

function keepCollectionFormat(parameter: JsonNode): void {
  const { type, collectionFormat, items } = parameter;
  if (type !== 'array') return;
  parameter[SWAGGER_STYLE] = {
    style: DELIMITED.get(collectionFormat),
    explode: collectionFormat === 'multi',
    itemStyle: DELIMITED.get(asNode(items).collectionFormat),
  };
}
