import { outsideScope } from '../../../core/scope.ts';

/** The server and the role that a new connection is for. */
export interface PasswordRequest {
  readonly host: string;
  readonly port: number;
  readonly user: string | undefined;
}

export type PasswordFunction = (request: PasswordRequest) => string | Promise<string>;

/**
 * A unit of work may be the one that needs the new connection. The function runs outside it, so that it may use the
 * network, and so that it isn't cancelled with that request.
 */
export async function askPassword(ask: PasswordFunction, request: PasswordRequest): Promise<string> {
  try {
    const password: unknown = await outsideScope(() => ask(request));
    if (typeof password !== 'string' || password === '')
      throw new Error('It must return a string that is not empty.');
    return password;
  } catch (cause) {
    throw new Error(`The function database.password failed: ${(cause as Error | undefined)?.message}`, {
      cause,
    });
  }
}
