// The thread pool that `convert-scf-parallel-to-threads` calls.
//
// One loop has the pool at a time; any other runs on its caller's thread. A worker reads the loop only once it has
// claimed rounds of it, and the loop outlives those, so nobody ever waits for a worker that has none.

llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @free(!llvm.ptr)
llvm.func @getpid() -> i32
llvm.func @sched_yield() -> i32
llvm.func @pthread_attr_init(!llvm.ptr) -> i32
llvm.func @pthread_attr_setstacksize(!llvm.ptr, i64) -> i32
llvm.func @pthread_attr_destroy(!llvm.ptr) -> i32
llvm.func @pthread_create(!llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr) -> i32
llvm.func @pthread_join(i64, !llvm.ptr) -> i32
llvm.func @pthread_mutex_init(!llvm.ptr, !llvm.ptr) -> i32
llvm.func @pthread_mutex_lock(!llvm.ptr) -> i32
llvm.func @pthread_mutex_unlock(!llvm.ptr) -> i32
llvm.func @pthread_cond_init(!llvm.ptr, !llvm.ptr) -> i32
llvm.func @pthread_cond_wait(!llvm.ptr, !llvm.ptr) -> i32
llvm.func @pthread_cond_broadcast(!llvm.ptr) -> i32

// Two counters that can be waited on. In words: the count is at 0, the number of sleepers at 1, a mutex at 8 and a
// condition variable at 16. The first count is negative once the workers should end.
llvm.mlir.global private @__stratir_unclaimed(dense<0> : tensor<24xi64>) {alignment = 64} : !llvm.array<24 x i64>
llvm.mlir.global private @__stratir_unfinished(dense<0> : tensor<24xi64>) {alignment = 64} : !llvm.array<24 x i64>
// The loop that has the pool: its body, its captured values and its number of rounds.
llvm.mlir.global private @__stratir_loop(dense<0> : tensor<3xi64>) : !llvm.array<3 x i64>
llvm.mlir.global private @__stratir_pool_is_taken(0 : i64) : i64
llvm.mlir.global private @__stratir_worker_count(0 : i64) : i64
// Points to a list, each of whose nodes is the next node and a `pthread_t`.
llvm.mlir.global private @__stratir_workers(0 : i64) : i64
// The process that has the workers, or 0. A child of `fork` inherits all of the above, but no worker.
llvm.mlir.global private @__stratir_pool_process(0 : i32) : i32

// Calls `body(captures, start, end)` on ranges that together are the rounds below `count`.
llvm.func @__stratir_parallel(%body: !llvm.ptr, %captures: !llvm.ptr, %count: i64, %threads: i64) {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %true = arith.constant true
  %taken = llvm.mlir.addressof @__stratir_pool_is_taken : !llvm.ptr
  %useful = arith.minsi %count, %threads : i64
  %helpers = arith.subi %useful, %c1 : i64
  %wants_help = arith.cmpi sgt, %helpers, %c0 : i64
  cf.cond_br %wants_help, ^take, ^alone
^take:
  %was_taken = llvm.atomicrmw xchg %taken, %c1 seq_cst : !llvm.ptr, i64
  %is_ours = arith.cmpi eq, %was_taken, %c0 : i64
  cf.cond_br %is_ours, ^share, ^alone
^alone:
  llvm.call %body(%captures, %c0, %count) : !llvm.ptr, (!llvm.ptr, i64, i64) -> ()
  llvm.return
^share:
  %loop = llvm.mlir.addressof @__stratir_loop : !llvm.ptr
  %captures_at = llvm.getelementptr %loop[1] : (!llvm.ptr) -> !llvm.ptr, i64
  %count_at = llvm.getelementptr %loop[2] : (!llvm.ptr) -> !llvm.ptr, i64
  %unclaimed = llvm.mlir.addressof @__stratir_unclaimed : !llvm.ptr
  %unfinished = llvm.mlir.addressof @__stratir_unfinished : !llvm.ptr
  llvm.call @__stratir_hire(%helpers) : (i64) -> ()
  llvm.store %body, %loop : !llvm.ptr, !llvm.ptr
  llvm.store %captures, %captures_at : !llvm.ptr, !llvm.ptr
  llvm.store %count, %count_at : i64, !llvm.ptr
  llvm.store %count, %unfinished atomic seq_cst {alignment = 8} : i64, !llvm.ptr
  llvm.store %count, %unclaimed atomic seq_cst {alignment = 8} : i64, !llvm.ptr
  llvm.call @__stratir_wake(%unclaimed) : (!llvm.ptr) -> ()
  llvm.call @__stratir_run_rounds() : () -> i64
  llvm.call @__stratir_wait(%unfinished, %true) : (!llvm.ptr, i1) -> ()
  llvm.store %c0, %taken atomic seq_cst {alignment = 8} : i64, !llvm.ptr
  llvm.return
}

// Ends the workers. The pool stays taken, so a later loop starts no others.
llvm.func @__stratir_join_workers() {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %end = arith.constant -1 : i64
  %null = llvm.mlir.zero : !llvm.ptr
  %taken = llvm.mlir.addressof @__stratir_pool_is_taken : !llvm.ptr
  %unclaimed = llvm.mlir.addressof @__stratir_unclaimed : !llvm.ptr
  %workers = llvm.mlir.addressof @__stratir_workers : !llvm.ptr
  %has_workers = llvm.call @__stratir_has_workers() : () -> i1
  cf.cond_br %has_workers, ^take, ^done
^take:
  %was_taken = llvm.atomicrmw xchg %taken, %c1 seq_cst : !llvm.ptr, i64
  %is_ours = arith.cmpi eq, %was_taken, %c0 : i64
  cf.cond_br %is_ours, ^dismiss, ^yield
^yield:
  llvm.call @sched_yield() : () -> i32
  cf.br ^take
^dismiss:
  llvm.store %end, %unclaimed atomic seq_cst {alignment = 8} : i64, !llvm.ptr
  llvm.call @__stratir_wake(%unclaimed) : (!llvm.ptr) -> ()
  %process = llvm.mlir.addressof @__stratir_pool_process : !llvm.ptr
  %none = arith.constant 0 : i32
  %first = llvm.load %workers : !llvm.ptr -> !llvm.ptr
  cf.br ^each(%first : !llvm.ptr)
^each(%node: !llvm.ptr):
  %is_last = llvm.icmp "eq" %node, %null : !llvm.ptr
  cf.cond_br %is_last, ^forget, ^join
^join:
  %next = llvm.load %node : !llvm.ptr -> !llvm.ptr
  %thread_at = llvm.getelementptr %node[1] : (!llvm.ptr) -> !llvm.ptr, i64
  %thread = llvm.load %thread_at : !llvm.ptr -> i64
  llvm.call @pthread_join(%thread, %null) : (i64, !llvm.ptr) -> i32
  llvm.call @free(%node) : (!llvm.ptr) -> ()
  cf.br ^each(%next : !llvm.ptr)
^forget:
  llvm.store %none, %process : i32, !llvm.ptr
  cf.br ^done
^done:
  llvm.return
}

llvm.func @__stratir_has_workers() -> i1 {
  %process = llvm.mlir.addressof @__stratir_pool_process : !llvm.ptr
  %owner = llvm.load %process : !llvm.ptr -> i32
  %this = llvm.call @getpid() : () -> i32
  %same = arith.cmpi eq, %owner, %this : i32
  llvm.return %same : i1
}

// Starts workers until there are `wanted`. One that the system refuses is done without.
llvm.func @__stratir_hire(%wanted: i64) {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %c16 = arith.constant 16 : i64
  %success = arith.constant 0 : i32
  %stack_size = arith.constant 8388608 : i64
  %null = llvm.mlir.zero : !llvm.ptr
  %attributes = llvm.alloca %c16 x i64 : (i64) -> !llvm.ptr
  %count = llvm.mlir.addressof @__stratir_worker_count : !llvm.ptr
  %workers = llvm.mlir.addressof @__stratir_workers : !llvm.ptr
  %work = llvm.mlir.addressof @__stratir_work : !llvm.ptr
  %hired = llvm.load %count atomic monotonic {alignment = 8} : !llvm.ptr -> i64
  %is_first = arith.cmpi eq, %hired, %c0 : i64
  scf.if %is_first {
    %process = llvm.mlir.addressof @__stratir_pool_process : !llvm.ptr
    %unclaimed = llvm.mlir.addressof @__stratir_unclaimed : !llvm.ptr
    %unfinished = llvm.mlir.addressof @__stratir_unfinished : !llvm.ptr
    %this = llvm.call @getpid() : () -> i32
    llvm.store %this, %process : i32, !llvm.ptr
    llvm.call @__stratir_prepare_counter(%unclaimed) : (!llvm.ptr) -> ()
    llvm.call @__stratir_prepare_counter(%unfinished) : (!llvm.ptr) -> ()
  }
  scf.for %worker = %hired to %wanted step %c1 : i64 {
    %node = llvm.call @malloc(%c16) : (i64) -> !llvm.ptr
    %has_node = llvm.icmp "ne" %node, %null : !llvm.ptr
    scf.if %has_node {
      %thread_at = llvm.getelementptr %node[1] : (!llvm.ptr) -> !llvm.ptr, i64
      llvm.call @pthread_attr_init(%attributes) : (!llvm.ptr) -> i32
      llvm.call @pthread_attr_setstacksize(%attributes, %stack_size) : (!llvm.ptr, i64) -> i32
      %status = llvm.call @pthread_create(%thread_at, %attributes, %work, %null)
        : (!llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr) -> i32
      llvm.call @pthread_attr_destroy(%attributes) : (!llvm.ptr) -> i32
      %is_started = arith.cmpi eq, %status, %success : i32
      scf.if %is_started {
        %next = llvm.load %workers : !llvm.ptr -> !llvm.ptr
        llvm.store %next, %node : !llvm.ptr, !llvm.ptr
        llvm.store %node, %workers : !llvm.ptr, !llvm.ptr
      } else {
        llvm.call @free(%node) : (!llvm.ptr) -> ()
      }
    }
    llvm.atomicrmw add %count, %c1 monotonic : !llvm.ptr, i64
  }
  llvm.return
}

llvm.func @__stratir_work(%unused: !llvm.ptr) -> !llvm.ptr {
  %c0 = arith.constant 0 : i64
  %false = arith.constant false
  %unclaimed = llvm.mlir.addressof @__stratir_unclaimed : !llvm.ptr
  cf.br ^idle
^idle:
  llvm.call @__stratir_wait(%unclaimed, %false) : (!llvm.ptr, i1) -> ()
  %left = llvm.call @__stratir_run_rounds() : () -> i64
  %is_dismissed = arith.cmpi slt, %left, %c0 : i64
  cf.cond_br %is_dismissed, ^done, ^idle
^done:
  llvm.return %unused : !llvm.ptr
}

// Claims and runs rounds while there are any, and gives the count that it saw last. A claim is half a fair share of
// what is left, so that many short rounds cost few claims, and the threads still finish together.
llvm.func @__stratir_run_rounds() -> i64 {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %unclaimed = llvm.mlir.addressof @__stratir_unclaimed : !llvm.ptr
  %unfinished = llvm.mlir.addressof @__stratir_unfinished : !llvm.ptr
  %worker_count = llvm.mlir.addressof @__stratir_worker_count : !llvm.ptr
  %loop = llvm.mlir.addressof @__stratir_loop : !llvm.ptr
  cf.br ^look
^look:
  %left = llvm.load %unclaimed atomic seq_cst {alignment = 8} : !llvm.ptr -> i64
  %has_rounds = arith.cmpi sgt, %left, %c0 : i64
  cf.cond_br %has_rounds, ^claim, ^done
^claim:
  %workers = llvm.load %worker_count atomic monotonic {alignment = 8} : !llvm.ptr -> i64
  %threads = arith.addi %workers, %c1 : i64
  %parts = arith.addi %threads, %threads : i64
  %part = arith.divui %left, %parts : i64
  %length = arith.maxui %part, %c1 : i64
  %rest = arith.subi %left, %length : i64
  %outcome = llvm.cmpxchg %unclaimed, %left, %rest seq_cst seq_cst : !llvm.ptr, i64
  %is_claimed = llvm.extractvalue %outcome[1] : !llvm.struct<(i64, i1)>
  cf.cond_br %is_claimed, ^run, ^look
^run:
  %captures_at = llvm.getelementptr %loop[1] : (!llvm.ptr) -> !llvm.ptr, i64
  %count_at = llvm.getelementptr %loop[2] : (!llvm.ptr) -> !llvm.ptr, i64
  %body = llvm.load %loop : !llvm.ptr -> !llvm.ptr
  %captures = llvm.load %captures_at : !llvm.ptr -> !llvm.ptr
  %count = llvm.load %count_at : !llvm.ptr -> i64
  %start = arith.subi %count, %left : i64
  %end = arith.subi %count, %rest : i64
  llvm.call %body(%captures, %start, %end) : !llvm.ptr, (!llvm.ptr, i64, i64) -> ()
  %before = llvm.atomicrmw sub %unfinished, %length seq_cst : !llvm.ptr, i64
  %is_last = arith.cmpi eq, %before, %length : i64
  scf.if %is_last {
    llvm.call @__stratir_wake(%unfinished) : (!llvm.ptr) -> ()
  }
  cf.br ^look
^done:
  llvm.return %left : i64
}

llvm.func @__stratir_prepare_counter(%counter: !llvm.ptr) {
  %null = llvm.mlir.zero : !llvm.ptr
  %mutex = llvm.getelementptr %counter[8] : (!llvm.ptr) -> !llvm.ptr, i64
  %condition = llvm.getelementptr %counter[16] : (!llvm.ptr) -> !llvm.ptr, i64
  llvm.call @pthread_mutex_init(%mutex, %null) : (!llvm.ptr, !llvm.ptr) -> i32
  llvm.call @pthread_cond_init(%condition, %null) : (!llvm.ptr, !llvm.ptr) -> i32
  llvm.return
}

// Waits until a count is zero, or until it is not. Waking a sleeper takes as long as a short loop, so it first polls
// for a fraction of a millisecond, yielding in case there are more threads than cores.
llvm.func @__stratir_wait(%counter: !llvm.ptr, %for_zero: i1) {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %patience = arith.constant 1000 : i64
  %sleepers = llvm.getelementptr %counter[1] : (!llvm.ptr) -> !llvm.ptr, i64
  %mutex = llvm.getelementptr %counter[8] : (!llvm.ptr) -> !llvm.ptr, i64
  %condition = llvm.getelementptr %counter[16] : (!llvm.ptr) -> !llvm.ptr, i64
  cf.br ^poll(%patience : i64)
^poll(%tries: i64):
  %polled = llvm.load %counter atomic seq_cst {alignment = 8} : !llvm.ptr -> i64
  %was_zero = arith.cmpi eq, %polled, %c0 : i64
  %was_ready = arith.cmpi eq, %was_zero, %for_zero : i1
  cf.cond_br %was_ready, ^done, ^yield
^yield:
  llvm.call @sched_yield() : () -> i32
  %fewer = arith.subi %tries, %c1 : i64
  %is_patient = arith.cmpi sgt, %fewer, %c0 : i64
  cf.cond_br %is_patient, ^poll(%fewer : i64), ^lie_down
^lie_down:
  // A sleeper is counted before it looks, and a waker changes the count before it looks, so one sees the other.
  llvm.call @pthread_mutex_lock(%mutex) : (!llvm.ptr) -> i32
  llvm.atomicrmw add %sleepers, %c1 seq_cst : !llvm.ptr, i64
  cf.br ^look
^look:
  %count = llvm.load %counter atomic seq_cst {alignment = 8} : !llvm.ptr -> i64
  %is_zero = arith.cmpi eq, %count, %c0 : i64
  %is_ready = arith.cmpi eq, %is_zero, %for_zero : i1
  cf.cond_br %is_ready, ^get_up, ^sleep
^sleep:
  llvm.call @pthread_cond_wait(%condition, %mutex) : (!llvm.ptr, !llvm.ptr) -> i32
  cf.br ^look
^get_up:
  llvm.atomicrmw sub %sleepers, %c1 seq_cst : !llvm.ptr, i64
  llvm.call @pthread_mutex_unlock(%mutex) : (!llvm.ptr) -> i32
  cf.br ^done
^done:
  llvm.return
}

llvm.func @__stratir_wake(%counter: !llvm.ptr) {
  %c0 = arith.constant 0 : i64
  %sleepers = llvm.getelementptr %counter[1] : (!llvm.ptr) -> !llvm.ptr, i64
  %asleep = llvm.load %sleepers atomic seq_cst {alignment = 8} : !llvm.ptr -> i64
  %has_sleepers = arith.cmpi ne, %asleep, %c0 : i64
  scf.if %has_sleepers {
    %are_here = llvm.call @__stratir_has_workers() : () -> i1
    scf.if %are_here {
      %mutex = llvm.getelementptr %counter[8] : (!llvm.ptr) -> !llvm.ptr, i64
      %condition = llvm.getelementptr %counter[16] : (!llvm.ptr) -> !llvm.ptr, i64
      llvm.call @pthread_mutex_lock(%mutex) : (!llvm.ptr) -> i32
      llvm.call @pthread_mutex_unlock(%mutex) : (!llvm.ptr) -> i32
      llvm.call @pthread_cond_broadcast(%condition) : (!llvm.ptr) -> i32
    }
  }
  llvm.return
}
