// From triangles to a ray, a path and a crowd.

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <trailcast.h>

enum { AGENTS = 8, MAX_POINTS = 64, MAX_FRAMES = 1800 };

// A yard of 20 by 20, and a wall across most of it.
static const float POSITIONS[][3] = {{0, 0, 0},  {0, 0, 20},  {20, 0, 20}, {20, 0, 0},
                                     {10, 0, 0}, {10, 0, 14}, {10, 3, 14}, {10, 3, 0}};
static const uint32_t INDICES[][3] = {{0, 1, 2}, {0, 2, 3}, {4, 5, 6}, {4, 6, 7}};

// This program gives up at any failure, so it needn't look at each status.
static void fail(const tc_error *error, void *context) {
    (void)context;
    (void)fprintf(stderr, "%s\n", error->message);
    abort();
}

static void *grow(void *data, size_t bytes, void *context) {
    (void)context;
    return realloc(data, bytes);
}

static tc_mesh *build_mesh(void) {
    tc_mesh_def def = tc_mesh_def_default();
    def.positions = POSITIONS[0];
    def.vertex_count = 8;
    def.indices = INDICES;
    def.triangle_count = 4;

    const size_t bytes = tc_mesh_bytes(&def);
    const size_t scratch_bytes = tc_mesh_scratch_bytes(&def);
    void *scratch = malloc(scratch_bytes);
    tc_mesh *mesh = NULL;
    tc_mesh_create(&def, malloc(bytes), bytes, scratch, scratch_bytes, &mesh);
    free(scratch);
    return mesh;
}

// The navmesh uses `tiles` in place. They are also what a .nav file holds.
static tc_navmesh *bake(const tc_mesh *mesh, tc_buffer *tiles) {
    const tc_bake_def settings = tc_bake_def_default(0.4F, 1.8F, 0.4F);
    const tc_source source = tc_source_default(mesh, NULL);
    tc_buffer scratch = {.grow = grow};
    tc_bake(&settings, &source, &scratch, tiles);
    free(scratch.data);

    const tc_navmesh_def def = tc_navmesh_def_default();
    const size_t bytes = tc_navmesh_open_bytes(tiles->data, tiles->used, &def);
    tc_navmesh *navmesh = NULL;
    tc_navmesh_open(tiles->data, tiles->used, &def, malloc(bytes), bytes, &navmesh);
    return navmesh;
}

// Every platform gives the same bits, which this hash shows.
static uint32_t hash = 0;

static void record(tc_vec3 point) {
    uint32_t bits[3];
    memcpy(bits, &point, sizeof bits);
    for (int axis = 0; axis < 3; axis++) {
        hash = (hash ^ bits[axis]) * 16777619U;
    }
}

static void cast_ray(const tc_mesh *mesh) {
    const tc_ray ray = tc_ray_between((tc_vec3){2, 1, 2}, (tc_vec3){18, 2, 5});
    tc_hit hit;
    tc_mesh_raycast(mesh, &ray, &hit);
    printf("the ray hits triangle %" PRIu32 " after %.2f\n", hit.triangle, (double)hit.distance);
    record(hit.position);
}

static void find_path(const tc_navmesh *navmesh) {
    const tc_path_query query = tc_path_query_default((tc_vec3){2, 0, 2}, (tc_vec3){18, 0, 2});
    const size_t scratch_bytes = tc_navmesh_scratch_bytes(navmesh);
    void *scratch = malloc(scratch_bytes);
    tc_vec3 points[MAX_POINTS];
    tc_path path;
    tc_navmesh_find_path(navmesh, NULL, &query, scratch, scratch_bytes, points, MAX_POINTS, &path);
    free(scratch);

    const char *outcome = path.status == TC_PATH_COMPLETE ? "arrives" : "stops";
    printf("the path %s after %.2f\n", outcome, (double)path.length);
    for (size_t index = 0; index < path.count; index++) {
        record(points[index]);
    }
}

static void walk_crowd(const tc_navmesh *navmesh) {
    const tc_crowd_def def = tc_crowd_def_default(AGENTS);
    const size_t bytes = tc_crowd_bytes(navmesh, &def);
    tc_crowd *crowd = NULL;
    tc_crowd_create(navmesh, &def, malloc(bytes), bytes, &crowd);

    // Half of them go each way round the wall.
    const tc_agent_def person = tc_agent_def_default(0.4F, 3.5F, 8);
    for (int index = 0; index < AGENTS; index++) {
        const tc_vec3 start = {index % 2 ? 2 : 18, 0, (float)(2 + index)};
        tc_agent_id agent;
        tc_crowd_add_agent(crowd, &person, start, &agent);
        tc_crowd_send_to(crowd, agent, (tc_vec3){20 - start.x, 0, start.z});
    }

    int frames = 0;
    int arrived = 0;
    for (; arrived < AGENTS && frames < MAX_FRAMES; frames++) {
        tc_crowd_step(crowd, navmesh, NULL, 0, 1.0F / 60, 500);
        tc_agent agents[AGENTS];
        size_t count = 0;
        tc_crowd_get_agents(crowd, agents, AGENTS, &count);
        arrived = 0;
        for (size_t index = 0; index < count; index++) {
            arrived += agents[index].status == TC_AGENT_ARRIVED;
            record(agents[index].position);
        }
    }
    printf("%d agents arrive in %d frames\n", arrived, frames);
    free(crowd);
}

int main(void) {
    tc_set_error_handler(fail, NULL);
    tc_mesh *mesh = build_mesh();
    tc_buffer tiles = {.grow = grow};
    tc_navmesh *navmesh = bake(mesh, &tiles);

    cast_ray(mesh);
    find_path(navmesh);
    walk_crowd(navmesh);
    printf("bits %08" PRIx32 "\n", hash);

    free(navmesh);
    free(tiles.data);
    free(mesh);
    return 0;
}
