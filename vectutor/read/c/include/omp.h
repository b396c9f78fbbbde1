// OpenMP with a limit of one thread. Its pragmas are skipped, so each region runs once.
#pragma once
#pragma GCC system_header
#include <time.h>

typedef struct { int depth; } omp_lock_t;
typedef enum { omp_sched_static = 1, omp_sched_dynamic, omp_sched_guided, omp_sched_auto } omp_sched_t;

static __inline__ int omp_get_thread_num(void) { return 0; }
static __inline__ int omp_get_num_threads(void) { return 1; }
static __inline__ int omp_get_max_threads(void) { return 1; }
static __inline__ int omp_get_thread_limit(void) { return 1; }
static __inline__ int omp_get_num_procs(void) { return 1; }
static __inline__ int omp_in_parallel(void) { return 0; }
static __inline__ int omp_get_dynamic(void) { return 0; }
static __inline__ int omp_get_nested(void) { return 0; }

// Requests, which the limit overrules.
static __inline__ void omp_set_num_threads(int __count) {}
static __inline__ void omp_set_dynamic(int __is_on) {}
static __inline__ void omp_set_nested(int __is_on) {}
static __inline__ void omp_set_max_active_levels(int __count) {}
static __inline__ void omp_set_schedule(omp_sched_t __kind, int __chunk) {}

static __inline__ double omp_get_wtime(void) { return (double)clock() / CLOCKS_PER_SEC; }
static __inline__ double omp_get_wtick(void) { return 1.0 / CLOCKS_PER_SEC; }

static __inline__ void omp_init_lock(omp_lock_t *__lock) { __lock->depth = 0; }
static __inline__ void omp_destroy_lock(omp_lock_t *__lock) {}
static __inline__ void omp_set_lock(omp_lock_t *__lock) { __lock->depth = 1; }
static __inline__ void omp_unset_lock(omp_lock_t *__lock) { __lock->depth = 0; }
static __inline__ int omp_test_lock(omp_lock_t *__lock) { return __lock->depth ? 0 : ++__lock->depth; }
