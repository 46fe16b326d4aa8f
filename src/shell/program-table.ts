/** A table row: space-separated program names, and the value that applies to each of them. */
type ProgramRow<Value> = readonly [programs: string, value: Value];

/** Returns a map from each program in `rows` to the values of all its rows, in table order. */
export function groupByProgram<Value>(rows: readonly ProgramRow<Value>[]): Map<string, Value[]> {
  const valuesByProgram = new Map<string, Value[]>();
  for (const [programs, value] of rows)
    for (const program of programs.split(' ')) valuesByProgram.getOrInsert(program, []).push(value);
  return valuesByProgram;
}

/** Returns a map from each program in `rows` to the value of its last row. */
export const indexByProgram = <Value>(rows: readonly ProgramRow<Value>[]): Map<string, Value> =>
  new Map(rows.flatMap(([programs, value]) => programs.split(' ').map((program) => [program, value] as const)));
