const CALLS = '(calls|hits|attempts|tries|(call|hit|attempt)count)';
const REQUESTS =
  '(next|last|total|num)?(call|req|request|trace|correlation|put|delete)s?(id|no|number|count|counter|seq|log)?';
const NAME = new RegExp(`(^|_)${CALLS}$|^(${REQUESTS}|(access|audit)?logs?)$`);

/**
 * Whether this is the usual name for a count or a log of calls, or for a request's id. No experiment can tell `calls += 1`
 * from `payments += 1`, so only the name can.
 */
export function isBookkeeping(name: string): boolean {
  const words = name.replace(/([a-z])([A-Z])|-/g, '$1_$2').toLowerCase();
  return NAME.test(words) || NAME.test(words.replaceAll('_', ''));
}
