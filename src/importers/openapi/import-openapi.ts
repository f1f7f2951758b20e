import { readDocument } from './document/read-document.ts';
import { ImportError } from './import-error.ts';
import type { Skipped } from './model/endpoints.ts';
import type { Safety } from './model/operation.ts';
import { readService } from './model/service.ts';
import { GraphqlTypes } from './print/graphql-types.ts';
import { printDatasource } from './print/print-datasource.ts';
import { printResolvers } from './print/print-resolvers.ts';
import { printSchema } from './print/print-schema.ts';
import { queryShapes } from './print/typescript-types.ts';

export interface ImportOptions {
  readonly name: string;
  /** The tags and operation ids to import. By default every operation is imported. */
  readonly only?: readonly string[];
  /** The types and root fields that the project has already. */
  readonly takenNames?: Iterable<string>;
}

export interface ImportedService {
  /** The generated files' text, by path from the project's root. */
  readonly files: Readonly<Record<string, string>>;
  readonly mapped: readonly { readonly field: string; readonly safety: Safety }[];
  readonly skipped: readonly Skipped[];
  readonly warnings: readonly string[];
  readonly urlVariable: string;
  readonly credentialVariables: readonly string[];
}

/** Generates the source files for an OpenAPI document. It reads and writes no file, and opens no connection. */
export async function importOpenApi(
  text: string,
  { name, only = [], takenNames = [] }: ImportOptions,
): Promise<ImportedService> {
  checkName(name);
  const service = readService(await readDocument(text), name, only);
  const { operations, skipped, warnings, urlVariable, credentials } = service;
  if (operations.length === 0) {
    const reasons = skipped.map(({ operation, reason }) => `\n  - ${operation}: ${reason}`);
    throw new ImportError(`The document has no operation that can be imported.${reasons.join('')}`);
  }
  const types = new GraphqlTypes(service, takenNames);
  const queries = queryShapes(service);
  return {
    files: {
      // The schema comes first: printing it finds the scalars that the resolvers must define.
      [`schema/${name}.graphql`]: printSchema(service, types),
      [`datasources/${name}.ts`]: printDatasource(service, queries),
      [`resolvers/${name}.ts`]: printResolvers(service, queries, types),
    },
    mapped: operations.map((operation) => ({
      field: types.rootFields.get(operation.name)!,
      safety: operation.safety,
    })),
    skipped,
    warnings,
    urlVariable,
    credentialVariables: credentials.flatMap(({ variables }) => variables),
  };
}

function checkName(name: string): void {
  if (!/^[a-z][\w-]{0,49}$/i.test(name)) {
    throw new ImportError(
      `The name must be a letter and up to 49 more letters, digits, - or _, but is "${name}".`,
    );
  }
  if (/^(database|jwks)$/i.test(name)) {
    throw new ImportError(
      `The gateway reads ${name.toUpperCase()}_URL for itself. Choose another name than ${name}.`,
    );
  }
}
