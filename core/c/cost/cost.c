// The C side of the comparison of instructions. It runs in the folder where cost.rs has run.

#include <stdio.h>
#include <stdlib.h>

#include "check.h"

#define MEASURED __attribute__((noinline))

enum { MAX_POINTS = 256 };

typedef struct trip {
    tc_vec3 from;
    tc_vec3 to;
} trip;

static const trip *trips;
static size_t trip_count;

static void *read_file(const char *name, size_t *bytes) {
    FILE *file = fopen(name, "rb");
    CHECK(file != NULL && fseek(file, 0, SEEK_END) == 0);
    *bytes = (size_t)ftell(file);
    void *data = take(*bytes);
    CHECK(fseek(file, 0, SEEK_SET) == 0 && fread(data, 1, *bytes, file) == *bytes);
    CHECK(fclose(file) == 0);
    return data;
}

static tc_ray ray_of(const trip *trip) {
    const tc_vec3 eye = {trip->from.x, trip->from.y + 1.5F, trip->from.z};
    const tc_vec3 aim = {trip->to.x - eye.x, trip->to.y - eye.y, trip->to.z - eye.z};
    return (tc_ray){.origin = eye, .direction = aim, .max_distance = 1000};
}

MEASURED size_t measured_mesh_rays(const tc_mesh *mesh) {
    size_t found = 0;
    for (const trip *trip = trips, *end = trips + trip_count; trip < end; trip++) {
        const tc_ray ray = ray_of(trip);
        tc_hit hit;
        OK(tc_mesh_raycast(mesh, &ray, &hit));
        found += hit.found;
    }
    return found;
}

MEASURED size_t measured_scene_rays(const tc_scene *scene) {
    size_t found = 0;
    for (const trip *trip = trips, *end = trips + trip_count; trip < end; trip++) {
        const tc_ray ray = ray_of(trip);
        tc_hit hit;
        OK(tc_scene_raycast_block(scene, &ray, NULL, &hit));
        found += hit.found;
    }
    return found;
}

MEASURED size_t measured_paths(const tc_navmesh *navmesh, void *scratch, size_t bytes) {
    tc_vec3 points[MAX_POINTS];
    size_t found = 0;
    for (const trip *trip = trips, *end = trips + trip_count; trip < end; trip++) {
        const tc_path_query query = tc_path_query_default(trip->from, trip->to);
        tc_path path;
        OK(tc_navmesh_find_path(navmesh, NULL, &query, scratch, bytes, points, MAX_POINTS, &path));
        found += path.status == TC_PATH_COMPLETE;
    }
    return found;
}

int main(void) {
    size_t bytes = 0;
    trips = read_file("trips", &bytes);
    trip_count = bytes / sizeof *trips;

    const void *data = read_file("level.mesh", &bytes);
    tc_mesh *mesh = NULL;
    OK(tc_mesh_open(data, bytes, take(tc_mesh_open_bytes()), tc_mesh_open_bytes(), &mesh));
    tc_scene *scene = new_scene(1, bytes);
    tc_shape_def shape = tc_shape_def_default(TC_MESH);
    OK(tc_scene_add_mesh(scene, mesh, &shape.mesh));
    OK(tc_scene_add_shape(scene, &shape, NULL));

    data = read_file("level.nav", &bytes);
    const tc_navmesh *navmesh = open_navmesh(data, bytes);
    bytes = tc_navmesh_scratch_bytes(navmesh);

    printf("%zu\n", measured_mesh_rays(mesh));
    printf("%zu\n", measured_scene_rays(scene));
    printf("%zu\n", measured_paths(navmesh, take(bytes), bytes));
    free_all();
    return 0;
}
