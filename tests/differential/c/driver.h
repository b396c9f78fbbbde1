/* Runs each case on standard input, and writes its result and its memory to standard output. */
#include <stdio.h>

int main(void) {
  struct { int function, immediate, offset; char arguments[256]; } call;
  _Alignas(64) char memory[256];
  while (fread(&call, sizeof call, 1, stdin) && fread(memory, sizeof memory, 1, stdin)) {
    char result[64] = {0};
    calls[call.function](call.arguments, memory + call.offset, result, call.immediate);
    __sync_synchronize(); /* streaming stores are weakly ordered */
    fwrite(result, sizeof result, 1, stdout);
    fwrite(memory, sizeof memory, 1, stdout);
  }
  return fflush(stdout);
}
