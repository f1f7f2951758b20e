// Runs in a project's folder, with the paths of a page's samples as its arguments.
import { writeFile } from 'node:fs/promises';
import { importModules } from '../../src/app/project/project-files.ts';
import { loadProject } from '../../src/app/project/project.ts';
import { generateResolverTypes, RESOLVER_TYPES_FILE } from '../../src/app/tools/resolver-types.ts';

const root = process.cwd();
await writeFile(RESOLVER_TYPES_FILE, await generateResolverTypes(root));
await importModules(root, process.argv.slice(2));
await loadProject(root);
