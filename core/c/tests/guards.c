// Spoils each argument of each call in every way: a null pointer, a short or misaligned buffer, a
// NaN, a stale id, a struct of an unknown size. Each must get its own status, and change nothing.

#include <stdio.h>

#include "calls/calls.h"

int main(void) {
    unsigned calls = 0;
    unsigned faults = 0;
    unsigned wrong = 0;
    for (;; calls++) {
        for (unsigned fault = 1;; fault++, faults++) {
            start_over(NULL, 0);
            const outcome made = make_call(calls, fault);
            if (made.status == NO_SUCH_CALL) {
                printf("%u calls were spoiled in %u ways\n", calls, faults);
                return wrong > 0;
            }
            if (made.status != made.expected) {
                printf("call %u, fault %u: expected \"%s\", got \"%s\"\n", calls, fault,
                       tc_status_message(made.expected), last_message());
                wrong++;
            }
            // The faults have run out, so this call was a good one.
            if (made.expected == TC_OK) break;
        }
    }
}
