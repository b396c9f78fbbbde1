// Every kind of loop, branch and call.
func.func @collatz(%start: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %three = arith.constant 3 : i32
  %end:2 = scf.while (%n = %start, %count = %zero) : (i32, i32) -> (i32, i32) {
    %more = arith.cmpi ne, %n, %one : i32
    scf.condition(%more) %n, %count : i32, i32
  } do {
  ^bb0(%m: i32, %so_far: i32):
    %odd = arith.trunci %m : i32 to i1
    %next = scf.if %odd -> i32 {
      %tripled = arith.muli %m, %three overflow<nsw> : i32
      %up = arith.addi %tripled, %one : i32
      scf.yield %up : i32
    } else {
      %down = arith.shrui %m, %one : i32
      scf.yield %down : i32
    }
    %counted = arith.addi %so_far, %one : i32
    scf.yield %next, %counted : i32, i32
  }
  return %end#1 : i32
}

// The block that uses %twice comes before the one that defines it.
func.func @pick(%which: i8, %v: vector<2xi16>) -> vector<2xi16> {
  cf.br ^define
^use:
  cf.switch %which : i8, [
    default: ^done(%v : vector<2xi16>),
    -1: ^done(%twice : vector<2xi16>),
    4: ^square
  ]
^square:
  %squared = arith.muli %v, %v : vector<2xi16>
  cf.br ^done(%squared : vector<2xi16>)
^done(%result: vector<2xi16>):
  return %result : vector<2xi16>
^define:
  %twice = arith.addi %v, %v : vector<2xi16>
  cf.br ^use
}

func.func @factorial(%n: i64) -> i64 {
  %one = arith.constant 1 : i64
  %small = arith.cmpi sle, %n, %one : i64
  cf.cond_br %small, ^base, ^recur
^base:
  return %one : i64
^recur:
  %less = arith.subi %n, %one : i64
  %rest = call @factorial(%less) : (i64) -> i64
  %all = arith.muli %n, %rest : i64
  return %all : i64
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %seven = arith.constant 7 : i32
  %steps = call @collatz(%seven) : (i32) -> i32
  vector.print %steps : i32
  %twenty = arith.constant 20 : i64
  %big = call @factorial(%twenty) : (i64) -> i64
  vector.print %big : i64

  %v = arith.constant dense<[3, -5]> : vector<2xi16>
  %from = arith.constant -1 : i8
  %until = arith.constant 10 : i8
  %by = arith.constant 5 : i8
  scf.for %which = %from to %until step %by : i8 {
    %picked = func.call @pick(%which, %v) : (i8, vector<2xi16>) -> vector<2xi16>
    vector.print %picked : vector<2xi16>
  }

  scf.parallel (%i, %j) = (%c0, %c1) to (%c2, %c3) step (%c1, %c1) {
    %sum = arith.addi %i, %j : index
    %named = scf.index_switch %sum -> i32
    case 1 { scf.yield %seven : i32 }
    case 3 { scf.yield %steps : i32 }
    default {
      %other = scf.execute_region -> i32 {
        %cast = arith.index_cast %sum : index to i32
        scf.yield %cast : i32
      }
      scf.yield %other : i32
    }
    vector.print %named : i32 punctuation <comma>
  }
  vector.print str "done \"here\" // really\n"
  %fine = arith.constant true
  cf.assert %fine, "never"
  return
}
