import { manifest } from '../../core/settings/manifest.ts';

/** The code generator's packages with their versions. They are optional peers, as only development needs them. */
export const GENERATOR_PACKAGES: Readonly<Record<string, string>> = Object.fromEntries(
  Object.entries(manifest.peerDependencies).filter(([name]) => name.startsWith('@graphql-codegen/')),
);

/** Returns a message that says what to install, or undefined if the code generator is installed. */
export function missingGenerator(): string | undefined {
  const missing = Object.entries(GENERATOR_PACKAGES).filter(([name]) => !isInstalled(name));
  if (missing.length === 0) return undefined;
  const packages = missing.map(([name, version]) => `"${name}@${version}"`).join(' ');
  return `The resolvers' types are not generated, as GraphQL Code Generator is not installed. Run:\n  npm install --save-dev ${packages}`;
}

function isInstalled(name: string): boolean {
  try {
    import.meta.resolve(name);
    return true;
  } catch {
    return false;
  }
}
