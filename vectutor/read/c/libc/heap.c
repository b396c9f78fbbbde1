// A block is promised what the ABI says, and is given no more.
enum { USUAL_ALIGNMENT = 16, PAGE = 4096 };

HELPER void *block(size_t size, size_t alignment, enum allocator by) {
  return __allocate(size, alignment < USUAL_ALIGNMENT ? USUAL_ALIGNMENT : alignment, by, 0);
}

HELPER int is_power_of_two(size_t n) { return n && !(n & (n - 1)); }

void *malloc(size_t size) { return block(size, 1, BY_MALLOC); }
void *valloc(size_t size) { return block(size, PAGE, BY_MALLOC); }
void free(void *p) { __release(p, BY_MALLOC); }

void *calloc(size_t count, size_t size) {
  if (__builtin_mul_overflow(count, size, &size)) return NULL;
  return __allocate(size, USUAL_ALIGNMENT, BY_MALLOC, 1);
}

// It always moves the block, so that a use of the old address is caught.
void *realloc(void *old, size_t size) {
  if (!old) return block(size, 1, BY_MALLOC);
  size_t old_size = __block_size(old);
  void *moved = NULL;
  if (size) COPY(moved = block(size, 1, BY_MALLOC), old, size < old_size ? size : old_size);
  __release(old, BY_MALLOC);
  return moved;
}

void *aligned_alloc(size_t alignment, size_t size) {
  return is_power_of_two(alignment) ? block(size, alignment, BY_MALLOC) : NULL;
}

void *memalign(size_t alignment, size_t size) {
  size_t rounded = alignment < 2 ? 1 : 2ul << (63 - __builtin_clzl(alignment - 1));
  return block(size, rounded, BY_MALLOC);
}

int posix_memalign(void **p, size_t alignment, size_t size) {
  if (!is_power_of_two(alignment) || alignment < sizeof(void *)) return EINVAL;
  *p = block(size, alignment, BY_MALLOC);
  return 0;
}

// C++'s operators, by their mangled names. A parameter that is not named is a size or std::nothrow.
void *_Znwm(size_t size) { return block(size, 1, BY_NEW); }
void *_Znam(size_t size) { return block(size, 1, BY_NEW_ARRAY); }
void *_ZnwmRKSt9nothrow_t(size_t size, void *) { return block(size, 1, BY_NEW); }
void *_ZnamRKSt9nothrow_t(size_t size, void *) { return block(size, 1, BY_NEW_ARRAY); }
void *_ZnwmSt11align_val_t(size_t size, size_t to) { return block(size, to, BY_NEW); }
void *_ZnamSt11align_val_t(size_t size, size_t to) { return block(size, to, BY_NEW_ARRAY); }
void *_ZnwmSt11align_val_tRKSt9nothrow_t(size_t size, size_t to, void *) {
  return block(size, to, BY_NEW);
}
void *_ZnamSt11align_val_tRKSt9nothrow_t(size_t size, size_t to, void *) {
  return block(size, to, BY_NEW_ARRAY);
}
void _ZdlPv(void *p) { __release(p, BY_NEW); }
void _ZdaPv(void *p) { __release(p, BY_NEW_ARRAY); }
void _ZdlPvm(void *p, size_t) { __release(p, BY_NEW); }
void _ZdaPvm(void *p, size_t) { __release(p, BY_NEW_ARRAY); }
void _ZdlPvRKSt9nothrow_t(void *p, void *) { __release(p, BY_NEW); }
void _ZdaPvRKSt9nothrow_t(void *p, void *) { __release(p, BY_NEW_ARRAY); }
void _ZdlPvSt11align_val_t(void *p, size_t) { __release(p, BY_NEW); }
void _ZdaPvSt11align_val_t(void *p, size_t) { __release(p, BY_NEW_ARRAY); }
void _ZdlPvmSt11align_val_t(void *p, size_t, size_t) { __release(p, BY_NEW); }
void _ZdaPvmSt11align_val_t(void *p, size_t, size_t) { __release(p, BY_NEW_ARRAY); }
const char _ZSt7nothrow = 0;
