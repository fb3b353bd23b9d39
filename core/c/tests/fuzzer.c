// Sequences of calls, for libFuzzer.

#include "calls/calls.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count) {
    run_sequence(bytes, count);
    return 0;
}
