// Arguments, each of which knows the ways to spoil it. Their lowest values suit the first objects.

#ifndef TRAILCAST_ARGUMENTS_H
#define TRAILCAST_ARGUMENTS_H

#include "check.h"

typedef struct span {
    void *data;
    size_t bytes;
} span;

// The state of the call that is being made.
extern struct call {
    const uint8_t *input;
    size_t input_left;
    // These count down, to the call and to the way of spoiling it.
    unsigned index;
    unsigned fault;
    tc_status expected;
    // What the error handler has heard.
    unsigned errors;
    tc_status error;
} call;

// Whether the next call in the list is the one to make.
bool is_chosen(void);
// Whether this way of spoiling the call is the one to take.
bool spoil(tc_status expected);

// From 0 to below `limit`, which is 256 at most.
uint32_t below(uint32_t limit);
// A number in a range.
float tame(float low, float high);
// The same, or now and then one of any size.
float real(float low, float high);
tc_vec3 point(void);
tc_vec3 offset(void);
tc_aabb box(void);
tc_transform transform(void);

// Each gives its pointer back, unless it is spoiled.
void *optional(const void *pointer);
void *needed(const void *pointer);
void *optional_object(const void *pointer);
void *object(const void *pointer);
void *optional_definition(void *def);
void *definition(void *def);
span memory(span whole);
// The id's bits, or else null or stale ones.
uint64_t id(uint64_t bits, uint64_t stale);

// The status of a function that gives a size.
tc_status sized(size_t bytes);

#endif
