/** Why a saga stops short of its end. */
export type Pause =
  | {
      readonly kind: 'wait';
      readonly problem: string;
      /** By default it backs off. */
      readonly delayMs?: number;
      /** Something that the step needs is out of order, for other sagas too. */
      readonly blocked?: boolean;
    }
  | { readonly kind: 'park'; readonly problem: string; readonly error?: unknown };
