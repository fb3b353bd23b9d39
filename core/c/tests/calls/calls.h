// Every call of the API, with arguments that are drawn from some bytes and can each be spoiled.

#ifndef TRAILCAST_CALLS_H
#define TRAILCAST_CALLS_H

#include "check.h"

// What `make_call` gives past the last call.
#define NO_SUCH_CALL 0xffffffffU

typedef struct outcome {
    tc_status status;
    // What the fault should give, or TC_OK if the call has fewer ways to be spoiled.
    tc_status expected;
} outcome;

// Puts every object back as it was first made, and draws from these bytes from now on. With none
// left, each argument has a value that the first objects accept.
void start_over(const uint8_t *bytes, size_t count);

// Makes the call of this index, spoiled in the way of this number unless that is 0. It checks that
// a failure has a message, and that a refusal changes nothing.
outcome make_call(unsigned index, unsigned fault);

// What the error handler heard in that call.
const char *last_message(void);

// Starts over, and makes the calls that the bytes choose.
void run_sequence(const uint8_t *bytes, size_t count);

#endif
