// func, cf, scf and tensor.
func.func private @pair(i32) -> (i32, f32)

func.func @branches(%flag: i8, %go: i1, %x: i32) -> i32 {
  cf.assert %go, "must go"
  %f = func.constant @pair : (i32) -> (i32, f32)
  %r:2 = func.call_indirect %f(%x) : (i32) -> (i32, f32)
  cf.switch %flag : i8, [default: ^define, -1: ^done(%x : i32), 7: ^done(%r#0 : i32), 8: ^define]
^use:
  cf.cond_br %go weights([9, 1]), ^done(%late : i32), ^only
^define:
  %late, %other = call @pair(%x) {no_inline} : (i32) -> (i32, f32)
  cf.br ^use
^only:
  cf.switch %flag : i8, [default: ^use]
^done(%result: i32):
  return %result : i32
}

func.func @sequential(%n: index, %k: i16, %go: i1, %start: f32) -> f32 {
  %sum = scf.for unsigned %i = %k to %k step %k iter_args(%acc = %start) -> f32 : i16 {
    %next = scf.if %go -> f32 {
      scf.yield %acc : f32
    } else {
      scf.yield %start : f32
    } {demo.tag}
    scf.yield %next : f32
  }
  scf.for %i = %n to %n step %n {
    scf.if %go {
    }
  } {loop_annotation = #llvm.loop_annotation<vectorize = <width = 4 : i32, followupAll = <unroll = <full = false>>>>}
  %w:2 = scf.while (%x = %sum) : (f32) -> (f32, index) {
    scf.condition(%go) %x, %n : f32, index
  } do {
  ^bb0(%y: f32, %m: index):
    scf.yield %y : f32
  } attributes {demo.tag}
  scf.while : () -> () {
    scf.condition(%go)
  } do {
    scf.yield
  }
  %picked = scf.index_switch %w#1 {demo.tag} -> f32
  case -2 {
    scf.yield %sum : f32
  }
  default {
    scf.yield %w#0 : f32
  }
  %once = scf.execute_region -> f32 no_inline {
    cf.cond_br %go, ^early, ^late
  ^early:
    scf.yield %picked : f32
  ^late:
    scf.yield %sum : f32
  }
  return %once : f32
}

func.func @parallel(%n: index, %x: f32) -> tensor<?x4xf32> {
  %sum, %last = scf.parallel (%i, %j) = (%n, %n) to (%n, %n) step (%n, %n) init (%x, %n) -> (f32, index) {
    scf.reduce(%x, %i : f32, index) {
    ^bb0(%a: f32, %b: f32):
      scf.reduce.return %a : f32
    }, {
    ^bb0(%a: index, %b: index):
      scf.reduce.return %b : index
    }
  }
  scf.parallel (%i) = (%n) to (%n) step (%n) {
  }
  scf.forall (%i, %j) = (1, %n) to (%n, 8) step (2, %n) {
  } {mapping = [#gpu.thread<x>, #gpu.thread<y>]}
  %empty = tensor.empty(%n) : tensor<?x4xf32>
  %row = tensor.from_elements %x, %x, %sum, %x : tensor<4xf32>
  %ones = tensor.splat %x[%n] : tensor<?xf32>
  %size = tensor.dim %ones, %n : tensor<?xf32>
  %one = tensor.extract %ones[%size] : tensor<?xf32>
  %changed = tensor.insert %one into %row[%n] : tensor<4xf32>
  %vague = tensor.cast %changed : tensor<4xf32> to tensor<*xf32>
  %filled = tensor.insert_slice %row into %empty[%n, 0] [1, 4] [1, 1] : tensor<4xf32> into tensor<?x4xf32>
  %out = scf.forall (%i) in (%n) shared_outs(%shared = %filled) -> tensor<?x4xf32> {
    %part = tensor.extract_slice %shared[%i, 0] [1, 2] [1, 2] : tensor<?x4xf32> to tensor<2xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %part into %shared[%i, 0] [1, 2] [1, 1] : tensor<2xf32> into tensor<?x4xf32>
    }
  }
  return %out : tensor<?x4xf32>
}
