// A user's program, in C or C++, whose maths must still be its C library's.

#include <errno.h>
#include <math.h>

#include <trailcast.h>

int main(void) {
    const tc_vec3 ends[] = {{0, 0, 0}, {3, 4, 0}};
    const tc_ray ray = tc_ray_between(ends[0], ends[1]);
    const volatile float length = ray.max_distance;
    // Rust's functions of these names leave errno alone.
    const bool sets_errno = (math_errhandling & MATH_ERRNO) != 0;
    errno = 0;
    const bool has_own_root = isnan(sqrtf(-length)) && (errno == EDOM || !sets_errno);
    errno = 0;
    const bool has_own_modulo = isnan(fmodf(length, 0)) && (errno == EDOM || !sets_errno);
    return fmodf(length, 3) == 2 && has_own_root && has_own_modulo ? 0 : 1;
}
