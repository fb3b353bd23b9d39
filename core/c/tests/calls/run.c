#include "calls.h"

#include <stdio.h>
#include <string.h>

#include "world.h"

static unsigned char *first_state;
static unsigned char *last_state;
static unsigned call_count;
static char message[512];

static void hear(const tc_error *error, void *context) {
    (void)context;
    (void)snprintf(message, sizeof message, "%s", error->message);
    call.errors++;
    call.error = error->status;
    if (!first_state || error->status >= TC_ERROR_INTERNAL) fail_at(__FILE__, __LINE__, message);
}

void start_over(const uint8_t *bytes, size_t count) {
    if (!first_state) {
        tc_set_error_handler(hear, NULL);
        make_world();
        first_state = new_copy();
        last_state = new_copy();
        make_call(UINT32_MAX, 0);
        call_count = UINT32_MAX - call.index;
    }
    restore_all(first_state);
    call = (struct call){.input = bytes, .input_left = count};
}

outcome make_call(unsigned index, unsigned fault) {
    call = (struct call){call.input, call.input_left, index, fault, TC_OK, 0, TC_OK};
    save_all(last_state);
    tc_status status = scene_call();
    if (status == NO_SUCH_CALL) status = nav_call();
    if (status == NO_SUCH_CALL) return (outcome){status, TC_OK};

    CHECK(call.errors == (status != TC_OK) && call.error == status);
    if (status != TC_OK) {
        CHECK(strncmp(message, "tc_", 3) == 0 && strlen(strchr(message, ':')) > 10);
        // Work that runs out of room or of route goes on from where it got to.
        const bool ran_out = status == TC_ERROR_FULL || status == TC_ERROR_LIMIT ||
                             (status == TC_ERROR_STALE_ID && strstr(message, "corridor_advance"));
        const bool may_have_worked = ran_out && call.expected == TC_OK;
        if (!may_have_worked && !is_all_as(last_state)) fail_at("it changed memory", 0, message);
    }
    return (outcome){status, call.expected};
}

const char *last_message(void) { return call.errors > 0 ? message : "success"; }

void run_sequence(const uint8_t *bytes, size_t count) {
    start_over(bytes, count);
    while (call.input_left > 0) {
        const unsigned index = below(call_count);
        const outcome made = make_call(index, below(8) == 7 ? below(32) : 0);
        if (made.expected != TC_OK && made.status == TC_OK) {
            fail_at("it took a bad argument", (int)index, tc_status_message(made.expected));
        }
    }
}
