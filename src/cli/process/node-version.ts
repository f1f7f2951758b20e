import { manifest } from '../../core/settings/manifest.ts';
import { StartupError } from '../../core/startup-error.ts';

/**
 * Throws on an unsupported Node, where an import would crash with an unhelpful message or some requests would be
 * refused.
 */
export function assertNodeIsNewEnough(): void {
  const ranges = manifest.engines.node.split(' || ');
  const found = process.versions.node;
  if (ranges.some((range) => isInRange(found, range))) return;
  throw new StartupError(
    `Breakwater needs Node ${ranges.join(' or ')}, but this is ${found}. Upgrade, or use \`npx breakwater\` in a project that pins its Node, as \`breakwater init\` makes.`,
  );
}

/** Takes the two forms that `engines` uses: `^22.21` and `>=24.9`. */
function isInRange(version: string, range: string): boolean {
  const least = range.replace(/^(\^|>=)/, '');
  if (range.startsWith('^') && parseInt(version) !== parseInt(least)) return false;
  return version.localeCompare(least, 'en', { numeric: true }) >= 0;
}
