#include "arguments.h"

#include <math.h>

struct call call;

bool is_chosen(void) { return call.index-- == 0; }

bool spoil(tc_status expected) {
    if (call.fault == 0 || --call.fault != 0) return false;
    call.expected = expected;
    return true;
}

uint32_t below(uint32_t limit) {
    if (call.input_left == 0) return 0;
    call.input_left--;
    return *call.input++ % limit;
}

float tame(float low, float high) {
    const float value = low + (high - low) * (float)below(256) / 255;
    return spoil(TC_ERROR_INVALID) ? NAN : value;
}

float real(float low, float high) {
    static const float WILD[] = {0, -0.0F, -1, 1e-40F, 1e-9F, 1e5F, 1e9F, -3e38F, INFINITY};
    const float value = tame(low, high);
    return below(64) < 63 || isnan(value) ? value : WILD[below(COUNT(WILD))];
}

// Each part has its own statement, so that every compiler draws them in one order.
static tc_vec3 within(tc_vec3 low, tc_vec3 high) {
    tc_vec3 vector;
    vector.x = real(low.x, high.x);
    vector.y = real(low.y, high.y);
    vector.z = real(low.z, high.z);
    return vector;
}

tc_vec3 point(void) { return within(vec(2, 0, 2), vec(21, 1, 21)); }

tc_vec3 offset(void) { return within(vec(-4, -4, -4), vec(4, 4, 4)); }

tc_aabb box(void) {
    const tc_vec3 corner = point();
    const float side = tame(1, 20);
    return (tc_aabb){vec(corner.x - side, corner.y - side, corner.z - side), corner};
}

tc_transform transform(void) {
    tc_transform pose = tc_transform_at(point());
    const tc_vec3 axis = offset();
    pose.rotation = (tc_quat){axis.x, axis.y, axis.z, real(1, 9)};
    pose.scale.x = pose.scale.y = pose.scale.z = real(1, 3);
    return pose;
}

void *optional(const void *pointer) {
    return spoil(TC_ERROR_MISALIGNED) ? (char *)pointer + 1 : (char *)pointer;
}

void *needed(const void *pointer) { return spoil(TC_ERROR_NULL) ? NULL : optional(pointer); }

void *optional_object(const void *pointer) {
    static uint64_t other[4] = {1, 2, 3, 4};
    return spoil(TC_ERROR_NOT_AN_OBJECT) ? other : optional(pointer);
}

void *object(const void *pointer) { return spoil(TC_ERROR_NULL) ? NULL : optional_object(pointer); }

void *optional_definition(void *def) {
    uint32_t *size = def;
    if (spoil(TC_ERROR_STRUCT_SIZE)) *size = 0;
    if (spoil(TC_ERROR_STRUCT_SIZE)) *size += 8;
    return optional(def);
}

void *definition(void *def) { return spoil(TC_ERROR_NULL) ? NULL : optional_definition(def); }

span memory(span whole) {
    if (spoil(TC_ERROR_FULL)) whole.bytes = 8;
    return (span){needed(whole.data), whole.bytes};
}

uint64_t id(uint64_t bits, uint64_t stale) {
    if (spoil(TC_ERROR_STALE_ID)) return 0;
    return spoil(TC_ERROR_STALE_ID) ? stale : bits;
}

tc_status sized(size_t bytes) {
    CHECK((bytes == 0) == (call.errors > 0));
    return bytes == 0 ? call.error : TC_OK;
}
