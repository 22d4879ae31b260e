// RUN: identify-loops,raise-cfg --remarks
// CHECK: loop @irreducible
// CHECK-NEXT: loop @in_region
// CHECK-NOT: {{\bcf\.}}

// EXEC: @irreducible(true, 20) == 22
// EXEC: @irreducible(false, 20) == 30
func.func @irreducible(%c: i1, %limit: i32) -> i32 {
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  cf.cond_br %c, ^add(%one : i32), ^double(%one : i32)
^add(%x: i32):
  %more = arith.addi %x, %one : i32
  cf.br ^double(%more : i32)
^double(%y: i32):
  %twice = arith.muli %y, %two : i32
  %again = arith.cmpi slt, %twice, %limit : i32
  cf.cond_br %again, ^add(%twice : i32), ^exit
^exit:
  return %twice : i32
}

// EXEC: @in_region(3) == 3
// EXEC: @in_region(9) == -1
func.func @in_region(%key: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %none = arith.constant -1 : i32
  %r = scf.execute_region -> i32 {
    cf.br ^loop(%zero : i32)
  ^loop(%i: i32):
    %next = arith.addi %i, %one : i32
    cf.switch %i : i32, [default: ^test, 5: ^missing, 6: ^missing]
  ^test:
    %found = arith.cmpi eq, %i, %key : i32
    cf.cond_br %found, ^found, ^loop(%next : i32)
  ^found:
    scf.yield %i : i32
  ^missing:
    scf.yield %none : i32
  }
  return %r : i32
}
