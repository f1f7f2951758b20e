import { urlVariable, variablePrefix } from '../../../core/settings/upstream-variables.ts';
import type { ApiDocument } from '../document/api-document.ts';
import { asNode, asText } from '../document/json-node.ts';
import { ImportError } from '../import-error.ts';
import { camelCase, Names, pascalCase, RESERVED_WORDS } from '../../source/names.ts';
import { type Credential, readCredentials } from './credentials.ts';
import { labelOf, listEndpoints, mainServer, selectEndpoints, type Skipped } from './endpoints.ts';
import { type ImportedOperation, readOperation } from './operation.ts';
import { ShapeBuilder } from './shape-builder.ts';

/** The names that the generated modules import or declare themselves. */
const TAKEN_VARIABLES =
  'basic bearer fromEnv idempotentWrite oauth2 openapi query read resolvers typed unwrap upstream write'.split(
    ' ',
  );

/** Everything that the three files are printed from. */
export interface Service {
  /** The name of the upstream, its files and its scope. */
  readonly name: string;
  /** The name under which the datasource is exported. */
  readonly variable: string;
  readonly urlVariable: string;
  readonly title: string;
  readonly server: string | undefined;
  readonly credentials: readonly Credential[];
  readonly operations: readonly ImportedOperation[];
  readonly skipped: readonly Skipped[];
  readonly warnings: readonly string[];
  /** The names that the datasource's TypeScript types have taken. */
  readonly typeNames: Names;
}

export function readService(document: ApiDocument, name: string, only: readonly string[]): Service {
  const { endpoints: all, unreadable: skipped } = listEndpoints(document);
  const endpoints = selectEndpoints(all, only);
  const server = mainServer(endpoints);
  const prefix = variablePrefix(name);
  const { credentials, warnings } = readCredentials(document, endpoints, prefix);
  const shapes = new ShapeBuilder(document);
  // An object with a `then` would be taken for a promise.
  const operationNames = new Names(['then', ...Object.getOwnPropertyNames(Object.prototype)]);

  const operations: ImportedOperation[] = [];
  for (const endpoint of endpoints) {
    try {
      const [elsewhere] = endpoint.servers.includes(server!) ? [] : endpoint.servers;
      if (elsewhere)
        throw new ImportError(`it is served by ${elsewhere}; import it under another name with --only`);
      const operation = readOperation(endpoint, operationNames, { document, shapes, credentials });
      operations.push(operation);
      warnings.push(...operation.warnings.map((warning) => `${labelOf(endpoint)}: ${warning}`));
    } catch (error) {
      if (!(error instanceof ImportError)) throw error;
      skipped.push({ operation: labelOf(endpoint), reason: error.message });
    }
  }
  const webhooks = only.length > 0 ? [] : Object.keys(asNode(document.root.webhooks));
  warnings.push(...webhooks.map((hook) => `The webhook ${hook} is a call from the service, and is left out`));

  const typeNames = new Names(['Record', 'Uint8Array']);
  shapes.settleNames(typeNames);
  const { title, version } = asNode(document.root.info);
  return {
    name,
    variable: new Names([...RESERVED_WORDS, ...TAKEN_VARIABLES]).claim(camelCase(name)),
    urlVariable: urlVariable(name),
    title: [asText(title) ?? pascalCase(name), asText(version)].filter(Boolean).join(' '),
    server,
    credentials,
    operations,
    skipped,
    warnings: [...warnings, ...shapes.reader.warnings],
    typeNames,
  };
}
