/**
 * Who did something, as Breakwater itself has established it. An `id` always comes from a verified token. It is stored,
 * so its fields must never change.
 */
export type Actor =
  /** A person who signed in to the admin port with their own token. */
  | { readonly kind: 'operator'; readonly id: string }
  /** The application's code. `id` is the caller of the request that it was serving, if there was one. */
  | { readonly kind: 'application'; readonly id?: string }
  /**
   * Somebody who has the shared ADMIN_TOKEN, somebody at an admin port that needs no token, or an actor from before
   * release 0.3.0, which recorded none.
   */
  | { readonly kind: 'shared-token' | 'loopback' | 'unknown'; readonly id?: undefined };

export const APPLICATION: Actor = Object.freeze({ kind: 'application' });

const NAMELESS = {
  application: 'the application',
  'shared-token': 'the shared token',
  loopback: 'a local user without a token',
  unknown: 'somebody who was not recorded',
};

/** An id is always quoted, so that none can pass for another kind of actor. */
export function describeActor({ kind, id }: Actor): string {
  if (kind === 'operator') return `operator ${JSON.stringify(id)}`;
  return id === undefined ? NAMELESS[kind] : `the application, for ${JSON.stringify(id)}`;
}
