import { exec } from 'node:child_process';
import { existsSync } from 'node:fs';
import { cp, mkdir, mkdtemp, readdir, rename, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { promisify } from 'node:util';
import { GENERATOR_PACKAGES } from '../app/tools/type-generator.ts';
import { manifest, PACKAGE_ROOT } from '../core/settings/manifest.ts';
import { StartupError } from '../core/startup-error.ts';

export const TEMPLATE = join(PACKAGE_ROOT, 'templates/project');
const TARBALL = `${manifest.name}-${manifest.version}.tgz`;
/**
 * This suffix hides template files that npm would drop from the package, or that tools would obey inside this
 * repository.
 */
const DISGUISE = '.template';
const NOT_CONTENT = new Set(['.git', '.DS_Store']);

/**
 * Creates a project from the template. It must run on Node 20 too. The project gets a tarball of this Breakwater, so it
 * installs on any machine.
 */
export async function createProject(root: string): Promise<void> {
  await assertEmpty(root);
  const packed = await mkdtemp(join(tmpdir(), 'breakwater-init-'));
  try {
    await packInto(packed);
    await writeTemplate(root);
    await cp(join(packed, TARBALL), join(root, 'vendor', TARBALL));
  } finally {
    await rm(packed, { recursive: true });
  }
}

export async function writeTemplate(root: string): Promise<void> {
  await mkdir(root, { recursive: true });
  await cp(TEMPLATE, root, { recursive: true });
  for (const name of await readdir(root)) {
    if (name.endsWith(DISGUISE)) await rename(join(root, name), join(root, basename(name, DISGUISE)));
  }
  await writeFile(join(root, 'package.json'), `${JSON.stringify(projectManifest(root), null, 2)}\n`);
}

async function assertEmpty(root: string): Promise<void> {
  const names = await readdir(root).catch((cause: NodeJS.ErrnoException) => {
    if (cause.code === 'ENOENT') return [];
    throw new StartupError(`${root} must be a new or empty folder: ${cause.message}`);
  });
  const found = names.find((name) => !NOT_CONTENT.has(name));
  if (found)
    throw new StartupError(`${root} must be a new or empty folder, but holds ${found}. Choose another.`);
}

async function packInto(folder: string): Promise<void> {
  // Windows runs npm only through a shell. The folder is passed in the environment, where it needs no quoting.
  const env = { ...process.env, npm_config_pack_destination: folder, npm_config_ignore_scripts: 'false' };
  await promisify(exec)('npm pack --loglevel=error', { cwd: PACKAGE_ROOT, env }).catch(
    ({ stdout, stderr }: { stdout: string; stderr: string }) => {
      throw new StartupError(`\`npm pack\` failed in ${PACKAGE_ROOT}:\n${stdout}${stderr}`);
    },
  );
  if (!existsSync(join(PACKAGE_ROOT, 'dist/index.js'))) {
    throw new StartupError(`Breakwater is not built. Run \`npm ci\` in ${PACKAGE_ROOT}, and try again.`);
  }
}

function projectManifest(root: string): object {
  const { dependencies, devDependencies, engines } = manifest;
  const words = basename(root)
    .toLowerCase()
    .match(/[a-z\d]+/g);
  return {
    name: words?.join('-') ?? 'gateway',
    private: true,
    type: 'module',
    engines,
    scripts: {
      start: 'breakwater start',
      dev: 'breakwater dev',
      test: 'node --test "test/**/*.test.ts"',
      typecheck: 'breakwater types && tsc',
    },
    allowScripts: { node: true, '@apollo/protobufjs': false },
    dependencies: { breakwater: `file:vendor/${TARBALL}`, zod: dependencies.zod },
    devDependencies: {
      ...GENERATOR_PACKAGES,
      node: devDependencies.node,
      typescript: devDependencies.typescript,
    },
  };
}
