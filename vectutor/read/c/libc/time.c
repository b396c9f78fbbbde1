// There is one clock. It moves on by a tick each time that it is read, and while a program sleeps.

#define SECOND 1000000000l  // in nanoseconds, which are also cycles
#define TICK (SECOND / 10)
#define STARTED 1700000000l  // in seconds since 1970

static long elapsed;

HELPER long now(long step) {
  __note("The times mean nothing: here a clock moves on only when it is read.");
  return elapsed += step;
}

clock_t clock(void) { return now(TICK) / (SECOND / CLOCKS_PER_SEC); }
double difftime(time_t end, time_t start) { return (double)end - start; }
uint64_t __read_cycles(void) { return now(TICK); }
uint64_t __cycles_a_second(void) { return SECOND; }

time_t time(time_t *copy) {
  time_t seconds = STARTED + now(SECOND) / SECOND;
  if (copy) *copy = seconds;
  return seconds;
}

int clock_gettime(clockid_t clock, struct timespec *to) {
  long at = now(TICK);
  *to = (struct timespec){at / SECOND + (clock == CLOCK_REALTIME ? STARTED : 0), at % SECOND};
  return 0;
}

int clock_getres(clockid_t clock, struct timespec *to) {
  if (to) *to = (struct timespec){0, 1};
  return 0;
}

int timespec_get(struct timespec *to, int base) { return clock_gettime(CLOCK_REALTIME, to), base; }

int gettimeofday(struct timeval *to, void *zone) {
  long at = now(TICK);
  *to = (struct timeval){STARTED + at / SECOND, at % SECOND / 1000};
  if (zone) *(struct timezone *)zone = (struct timezone){0};
  return 0;
}

int getrusage(int who, struct rusage *to) {
  long at = now(TICK);
  *to = (struct rusage){.ru_utime = {at / SECOND, at % SECOND / 1000}};
  return 0;
}

unsigned sleep(unsigned seconds) { return elapsed += seconds * SECOND, 0; }
int usleep(useconds_t microseconds) { return elapsed += microseconds * 1000l, 0; }

int nanosleep(const struct timespec *span, struct timespec *left) {
  elapsed += span->tv_sec * SECOND + span->tv_nsec;
  return 0;
}
