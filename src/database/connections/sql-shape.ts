const VALUE = /'[^']*'|\b\d+\b/g;
const LIST_OF_VALUES = /\?[?, ]+/g;

/** The text without its literal values, so that statements which differ only in those can be grouped. It is not valid SQL. */
export function sqlShape(sql: string): string {
  return sql.replace(VALUE, '?').replace(LIST_OF_VALUES, '?');
}
