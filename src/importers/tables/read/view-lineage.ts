import { nodesIn, parseNodeTree, type TreeNode, type TreeValue } from './node-tree.ts';

/** A column, by its table's id and its number. The number 0 stands for the whole row. */
export interface ColumnAddress {
  readonly tableId: string;
  readonly number: number;
}

/** The columns that some part of a view's query reads, and the ids of the functions that it calls. */
export interface Sources {
  readonly columns: ColumnAddress[];
  readonly functionIds: Set<string>;
}

export interface ColumnLineage extends Sources {
  /** The column that this one passes on unchanged. Undefined if this one is computed. */
  readonly origin: ColumnAddress | undefined;
}

export interface ViewLineage {
  /** The lineage of each of the view's columns, by its number. */
  readonly columns: ReadonlyMap<number, ColumnLineage>;
  /** What decides which rows there are: FROM, WHERE, grouping, sorting and set operations. */
  readonly rows: Sources;
}

/** A query, followed by the queries that enclose it. A column reference says how many levels up its table is. */
type QueryScope = readonly TreeNode[];

// The values of PostgreSQL's RTEKind that the tracer follows. GROUP is new in version 18.
const RELATION = '0';
const SUBQUERY = '1';
const JOIN = '2';
const CTE = '6';
const GROUP = '9';
const FUNCTION_FIELDS = ['funcid', 'opfuncid', 'aggfnoid', 'winfnoid'];
const WHOLE_ROW = 0;

/** Follows each column of a view to what it is made from, in the tree that PostgreSQL stores for the view. */
export function lineageOf(tree: string): ViewLineage {
  const query = nodesIn(parseNodeTree(tree))[0]!;
  const columns = nodesIn(query.fields.targetList).map(({ fields }): [number, ColumnLineage] => {
    const origin = { tableId: fields.resorigtbl as string, number: Number(fields.resorigcol) };
    const { sources } = new LineageTracer().column([query], Number(fields.resno));
    return [Number(fields.resno), { ...sources, origin: origin.number > 0 ? origin : undefined }];
  });
  return { columns: new Map(columns), rows: new LineageTracer().rows([query]).sources };
}

/** What a function's stored body uses, anywhere in it. */
export function usesOf(tree: string): { readsTable: boolean; functionIds: string[] } {
  const nodesUnder = (value: TreeValue): TreeNode[] => {
    if (typeof value === 'string') return [];
    return Array.isArray(value)
      ? value.flatMap(nodesUnder)
      : [value, ...nodesUnder(Object.values(value.fields))];
  };
  const nodes = nodesUnder(parseNodeTree(tree));
  return {
    readsTable: nodes.some(({ fields }) => fields.rtekind === RELATION),
    functionIds: nodes.flatMap(
      ({ fields }) => FUNCTION_FIELDS.flatMap((name) => fields[name] ?? []) as string[],
    ),
  };
}

class LineageTracer {
  readonly sources: Sources = { columns: [], functionIds: new Set() };
  /** A recursive query refers to itself, so each node is visited only once. */
  readonly #visited = new Set<TreeNode>();

  column(scope: QueryScope, number: number): this {
    const { setOperations, rtable, targetList } = scope[0]!.fields;
    if (setOperations !== '<>')
      for (const { fields } of nodesIn(rtable))
        if (fields.rtekind === SUBQUERY) this.column([fields.subquery as TreeNode, ...scope], number);
    const targets = nodesIn(targetList);
    const named = targets.filter(({ fields }) => Number(fields.resno) === number);
    // If no target has this number, it is the whole row or a column that SEARCH or CYCLE adds, and may hold any target.
    this.#visit(named.length > 0 ? named : targets, scope);
    return this;
  }

  rows(scope: QueryScope): this {
    const { rtable, targetList, cteList, ...clauses } = scope[0]!.fields;
    this.#visit(Object.values(clauses), scope);
    const isSetOperation = clauses.setOperations !== '<>';
    const decidesRows = ({ fields }: TreeNode): boolean =>
      fields.ressortgroupref !== '0' || clauses.hasTargetSRFs === 'true' || isSetOperation;
    this.#visit(nodesIn(targetList).filter(decidesRows), scope);
    for (const { fields } of nodesIn(cteList)) this.rows([fields.ctequery as TreeNode, ...scope]);
    for (const { fields } of nodesIn(rtable)) {
      if (fields.rtekind === SUBQUERY) {
        const inner = [fields.subquery as TreeNode, ...scope];
        this.rows(inner);
        if (isSetOperation) this.column(inner, WHOLE_ROW);
      } else if (fields.rtekind !== JOIN) this.#visit(Object.values(fields), scope);
    }
    return this;
  }

  #visit(value: TreeValue, scope: QueryScope): void {
    if (typeof value === 'string') return;
    if (Array.isArray(value)) return value.forEach((item) => this.#visit(item, scope));
    if (this.#visited.has(value)) return;
    this.#visited.add(value);
    const { type, fields } = value;
    if (type === 'QUERY') return void this.rows([value, ...scope]).column([value, ...scope], WHOLE_ROW);
    if (type === 'VAR') return this.#follow(value, scope.slice(Number(fields.varlevelsup)));
    for (const name of FUNCTION_FIELDS)
      if (fields[name]) this.sources.functionIds.add(fields[name] as string);
    this.#visit(Object.values(fields), scope);
  }

  #follow({ fields: reference }: TreeNode, scope: QueryScope): void {
    const { fields } = nodesIn(scope[0]!.fields.rtable)[Number(reference.varno) - 1]!;
    const number = Number(reference.varattno);
    switch (fields.rtekind) {
      case RELATION:
        return void this.sources.columns.push({ tableId: fields.relid as string, number });
      case SUBQUERY:
        return void this.column([fields.subquery as TreeNode, ...scope], number);
      case JOIN:
      case GROUP: {
        const all = (fields.joinaliasvars ?? fields.groupexprs) as TreeValue[];
        return this.#visit(all[number - 1] ?? all, scope);
      }
      case CTE: {
        const owner = scope.slice(Number(fields.ctelevelsup));
        const cte = nodesIn(owner[0]!.fields.cteList).find((each) => each.fields.ctename === fields.ctename)!;
        return void this.column([cte.fields.ctequery as TreeNode, ...owner], number);
      }
      default:
        this.#visit(Object.values(fields), scope);
    }
  }
}
