import { type Command, Option } from 'commander';
import type { GraphQLSchema } from 'graphql';
import { StartupError } from '../../core/startup-error.ts';
import { readTextFile } from '../../core/settings/text-file.ts';

interface SchemaOptions {
  readonly subgraph?: boolean;
  readonly check?: string;
}

export function addSchemaCommand(program: Command): void {
  program
    .command('schema')
    .description('print the schema that clients see; needs no database and no upstream')
    .option('--subgraph', 'print the SDL that a federation router composes instead')
    .addOption(
      new Option('--check <old>', 'fail if clients of the schema printed to this file would break').conflicts(
        'subgraph',
      ),
    )
    .action(async ({ subgraph, check }: SchemaOptions) => {
      const { printApiSchema, printSubgraphSdl } = await import('../../gateway/schema/print-schema.ts');
      const schema = await readSchema(process.cwd(), subgraph);
      if (check === undefined) console.log(subgraph ? printSubgraphSdl(schema) : printApiSchema(schema));
      else await checkAgainst(check, printApiSchema(schema));
    });
}

async function readSchema(root: string, subgraph: boolean | undefined): Promise<GraphQLSchema> {
  const { loadCodeFirstConfig, readSchemaFiles } = await import('../../app/project/project-files.ts');
  const { buildSubgraph } = await import('../../gateway/schema/build-subgraph.ts');
  const { completeSchema } = await import('../../gateway/schema/complete-schema.ts');
  const config = await loadCodeFirstConfig(root);
  return config
    ? completeSchema(config.schema, subgraph ?? false)
    : buildSubgraph(await readSchemaFiles(root));
}

async function checkAgainst(path: string, currentSdl: string): Promise<void> {
  const { buildSchema, findBreakingChanges, findDangerousChanges, isScalarType, isSpecifiedScalarType } =
    await import('graphql');
  const { printApiSchema } = await import('../../gateway/schema/print-schema.ts');
  const current = buildSchema(currentSdl);
  // The old schema is printed again, so that a file written with --subgraph can be compared too.
  const old = await readTextFile(path, 'it')
    .then((sdl) => buildSchema(printApiSchema(buildSchema(sdl))))
    .catch((cause: Error) => {
      throw new StartupError(`${path} must be a schema that \`breakwater schema\` printed: ${cause.message}`);
    });

  // Defaults are compared as printed, and graphql-js can't print a custom scalar's list or object.
  for (const type of [old, current].flatMap((schema) => Object.values(schema.getTypeMap()))) {
    if (isScalarType(type) && !isSpecifiedScalarType(type)) type.serialize = (value) => JSON.stringify(value);
  }
  for (const { description } of findDangerousChanges(old, current)) console.warn(`Take care: ${description}`);
  const breaking = findBreakingChanges(old, current).map(({ description }) => description);
  if (breaking.length > 0) throw new StartupError(`These changes break clients of ${path}:`, breaking);
  console.log(`Nothing breaks clients of ${path}.`);
}
