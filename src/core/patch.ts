export type Restore = () => void;

/** Replaces a property of something that the whole process shares. It is put back unless another patch has followed. */
export function patch<Target extends object, Key extends keyof Target>(
  target: Target,
  key: Key,
  replace: (original: Target[Key]) => Target[Key],
): Restore {
  const own = Object.getOwnPropertyDescriptor(target, key);
  const value = replace(target[key]);
  Object.defineProperty(target, key, {
    value,
    configurable: true,
    writable: true,
    enumerable: own?.enumerable,
  });
  return () => {
    if (target[key] !== value) return;
    if (own) Object.defineProperty(target, key, own);
    else delete target[key];
  };
}

/** Makes patches that several users share: the first installs them, and the last to leave removes them. */
export function sharedPatches(install: () => readonly Restore[]): () => Restore {
  let users = 0;
  let restores: readonly Restore[] = [];
  return () => {
    if (users++ === 0) restores = install();
    let hasLeft = false;
    return () => {
      if (!hasLeft && --users === 0) for (const restore of restores) restore();
      hasLeft = true;
    };
  };
}
