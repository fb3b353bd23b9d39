// Seeded sequences of calls. `fuzzer.c` searches the same space for as long as it is given.

#include "calls/calls.h"

int main(void) {
    uint8_t bytes[4096];
    uint64_t state = 1;
    for (int sequence = 0; sequence < 40; sequence++) {
        for (size_t index = 0; index < sizeof bytes; index++) {
            state = state * 6364136223846793005U + 1442695040888963407U;
            bytes[index] = (uint8_t)(state >> 56U);
        }
        run_sequence(bytes, sizeof bytes);
    }
    return 0;
}
