/** One node of a query as PostgreSQL stores it, such as `{VAR :varno 1 :varattno 2}`. */
export interface TreeNode {
  readonly type: string;
  readonly fields: Readonly<Record<string, TreeValue>>;
}

/** A scalar stays the text that PostgreSQL wrote, and `<>` stands for nothing. */
export type TreeValue = string | TreeNode | TreeValue[];

/** Reads a `pg_node_tree`. As in PostgreSQL's `pg_strtok`, a backslash protects a space or a bracket. */
export function parseNodeTree(text: string): TreeValue {
  const tokens = text.match(/[(){}]|(?:\\.|[^ \n\t(){}\\])+/gs) ?? [];
  let next = 0;
  const read = (): TreeValue => {
    const token = tokens[next++];
    if (token === undefined) throw new Error("A view's stored query ends too early.");
    if (token === '(') {
      const items: TreeValue[] = [];
      while (tokens[next] !== ')') items.push(read());
      next += 1;
      return items;
    }
    if (token !== '{') return token;
    const type = tokens[next++]!;
    const fields: Record<string, TreeValue> = {};
    while (tokens[next] !== '}') {
      // A constant's bytes follow its length as further tokens, which are skipped.
      const name = read();
      if (typeof name === 'string' && name.startsWith(':')) fields[name.slice(1)] = read();
    }
    next += 1;
    return { type, fields };
  };
  return read();
}

/** The nodes of a list. An absent or empty list has none. */
export function nodesIn(value: TreeValue | undefined): TreeNode[] {
  return Array.isArray(value) ? value.filter((item) => typeof item === 'object' && 'type' in item) : [];
}
