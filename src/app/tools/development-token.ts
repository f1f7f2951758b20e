import { type Environment, SettingsReader } from '../../core/settings/settings-reader.ts';
import { StartupError } from '../../core/startup-error.ts';
import { signToken, type TokenRequest } from '../../gateway/auth/sign-token.ts';
import { readTokenSettings } from '../../gateway/auth/token-settings.ts';
import { developmentKey } from '../../gateway/auth/development-key.ts';
import { assertProject } from '../project/project-files.ts';
import { readDataFolder } from '../settings.ts';

/** Signs a token with the key that the gateway would use with the same settings. */
export async function developmentToken(
  root: string,
  environment: Environment,
  request: TokenRequest,
): Promise<string> {
  const reader = new SettingsReader(environment);
  if (reader.production) {
    throw new StartupError(
      `NODE_ENV ${reader.whyProduction}, where tokens come only from your identity provider. To develop, set it to development.`,
    );
  }
  const tokens = readTokenSettings(reader);
  reader.assertValid();
  if (tokens.secret ?? tokens.jwksUrl) return signToken(tokens, request);
  // This throws outside a project, where a new key would sign a token that nothing accepts.
  assertProject(root);
  return signToken({ ...tokens, secret: await developmentKey(readDataFolder(reader, root)) }, request);
}
