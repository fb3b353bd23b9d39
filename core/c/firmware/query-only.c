// Rays and paths with no heap. The mesh and the tiles were made on a desktop, and stay in flash.

#include <math.h>

#include <trailcast.h>

#include "board.h"

#define STORED(name, file)                                                                         \
    __asm__(".pushsection .rodata\n .balign 16\n" name ": .incbin \"" file "\"\n" name             \
            "_end:\n .popsection")

STORED("mesh_data", "level.mesh");
STORED("tile_data", "level.nav");
extern const char mesh_data[], mesh_data_end[], tile_data[], tile_data_end[];

enum { MAX_POINTS = 32 };

// These suit the sample level. A call that finds one too small says so.
static uint64_t mesh_memory[16];
static uint64_t navmesh_memory[288];
static uint64_t scratch[346];
static tc_vec3 points[MAX_POINTS];

static void print_thousandths(const char *name, float value) {
    char text[16] = {[14] = '\n'};
    char *start = &text[14];
    for (uint32_t rest = (uint32_t)(value * 1000); rest > 0; rest /= 10) {
        *--start = (char)('0' + rest % 10);
    }
    board_print(name);
    board_print(start);
}

static tc_status cast_ray(void) {
    const size_t bytes = (uintptr_t)mesh_data_end - (uintptr_t)mesh_data;
    tc_mesh *mesh = NULL;
    tc_status status = tc_mesh_open(mesh_data, bytes, mesh_memory, sizeof mesh_memory, &mesh);
    if (status != TC_OK) return status;

    const tc_ray ray = {{24, 1.3F, 24.5F}, {-0.93F, 0.02F, -1}, 0, INFINITY};
    tc_hit hit;
    status = tc_mesh_raycast(mesh, &ray, &hit);
    if (status == TC_OK && hit.found) print_thousandths("ray: ", hit.distance);
    return status;
}

static tc_status find_path(void) {
    const size_t bytes = (uintptr_t)tile_data_end - (uintptr_t)tile_data;
    const tc_navmesh_def def = tc_navmesh_def_small();
    tc_navmesh *navmesh = NULL;
    tc_status status =
        tc_navmesh_open(tile_data, bytes, &def, navmesh_memory, sizeof navmesh_memory, &navmesh);
    if (status != TC_OK) return status;

    const tc_path_query query =
        tc_path_query_default((tc_vec3){3, 0, 24}, (tc_vec3){15.5F, 3.6F, 9.5F});
    tc_path path;
    status = tc_navmesh_find_path(navmesh, NULL, &query, scratch, sizeof scratch, points,
                                  MAX_POINTS, &path);
    if (status == TC_OK && path.status == TC_PATH_COMPLETE)
        print_thousandths("path: ", path.length);
    return status;
}

int main(void) {
    tc_status status = cast_ray();
    if (status == TC_OK) status = find_path();
    if (status != TC_OK) board_print(tc_status_message(status));
    return status != TC_OK;
}
