import { $RefParser } from '@apidevtools/json-schema-ref-parser';
import { parse as parseYaml } from 'yaml';
import { ImportError } from '../import-error.ts';
import { ApiDocument } from './api-document.ts';
import { asNode, asText, isNode, type JsonNode } from './json-node.ts';
import { upgradeSwagger } from './upgrade-swagger.ts';

/** This limit is far above what people write by hand, and far below what would exhaust memory. */
const MAX_YAML_ALIASES = 10_000;

export async function readDocument(text: string): Promise<ApiDocument> {
  const root = toOpenApi3(asNode(parse(text)));
  if (!isNode(root.paths))
    throw new ImportError('The document has no `paths`, so there is nothing to import.');
  const references = await new $RefParser().resolve(root, { resolve: { external: false } });
  return new ApiDocument(root, (reference) => references.get(reference));
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    try {
      const options = {
        merge: true,
        uniqueKeys: false,
        maxAliasCount: MAX_YAML_ALIASES,
        logLevel: 'error',
      } as const;
      // The copy gives each alias a value of its own, as the upgrade changes values in place.
      return JSON.parse(JSON.stringify(parseYaml(text, options)));
    } catch (error) {
      throw new ImportError(`The document is neither JSON nor YAML: ${(error as Error).message}`);
    }
  }
}

function toOpenApi3(root: JsonNode): JsonNode {
  const version = asText(root.openapi ?? root.swagger);
  if (version?.startsWith('3')) return root;
  if (version?.startsWith('2')) return upgradeSwagger(root);
  const found = version === undefined ? 'has no `openapi` or `swagger` field' : `is version ${version}`;
  throw new ImportError(`The document must be Swagger 2.0 or OpenAPI 3, but it ${found}.`);
}
