/** Functions for the tests of graphs. */

const ROUND = `  for (int r = 0; r < 6; r++) {
    for (int i = 0; i < n; i++) {
      if (a[i] % 4 == 0)
        total += a[i];
      else if (a[i] < 0)
        total--;
    }
  }
`;

/** `rounds` nests in a row, of 16 blocks each. */
export const nests = (rounds) => `%%c
int score(const int *a, int n) {
  int total = 0;
${ROUND.repeat(rounds)}  return total;
}`;

export const SCORE = "%cfg @score(i32[100] iota, 100)";

export const conditionalSum = `func.func @sum(%a: memref<?xi32>, %n: index) -> i32 {
  %zero = arith.constant 0 : i32
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %total = scf.for %i = %c0 to %n step %c1 iter_args(%s = %zero) -> (i32) {
    %x = memref.load %a[%i] : memref<?xi32>
    %big = arith.cmpi sgt, %x, %zero : i32
    %more = arith.addi %s, %x : i32
    %next = arith.select %big, %more, %s : i32
    scf.yield %next : i32
  }
  return %total : i32
}`;

const carried = Array.from({ length: 9 }, (_, at) => `%carried_from_one_iteration_to_the_next_${at}`);
const types = carried.map(() => "i32").join(", ");

export const manyCarried = `func.func @many(%x: i32, %n: i32) {
  %r:9 = scf.for %i = %x to %n step %n iter_args(${carried.map((name) => `${name} = %x`).join(", ")}) -> (${types}) : i32 {
    scf.yield ${carried.toReversed().join(", ")} : ${types}
  }
  return
}`;
