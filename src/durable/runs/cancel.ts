/**
 * SQL assignments, each followed by a comma, that cancel a run `when` a condition holds. `actor` is the parameter that
 * holds the JSON of who cancels it. The first cancel is the one that counts, so a later one changes no name.
 */
export function cancelBy(actor: string, when = 'true'): string {
  return `cancelled = cancelled or ${when},
    cancelled_by = case when ${when} and not cancelled then ${actor}::text::jsonb else cancelled_by end,`;
}
