#include "check.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_BLOCKS = 4096 };

static struct {
    unsigned char *data;
    size_t bytes;
} blocks[MAX_BLOCKS];
static size_t block_count;

void fail_at(const char *file, int line, const char *what) {
    (void)fprintf(stderr, "%s:%d: failed: %s\n", file, line, what);
    abort();
}

bool is_near(float value, float expected) { return fabsf(value - expected) < 1e-4F; }

bool is_at(tc_vec3 point, float x, float y, float z) {
    return is_near(point.x, x) && is_near(point.y, y) && is_near(point.z, z);
}

tc_vec3 vec(float x, float y, float z) { return (tc_vec3){x, y, z}; }

static void *grow(void *data, size_t bytes, void *context) {
    (void)context;
    size_t index = data ? 0 : block_count++;
    CHECK(index < MAX_BLOCKS);
    while (blocks[index].data != data) {
        index++;
    }
    unsigned char *grown = realloc(data, bytes ? bytes : 1);
    CHECK(grown != NULL);
    memset(grown + blocks[index].bytes, 0xa5, bytes - blocks[index].bytes);
    blocks[index].data = grown;
    blocks[index].bytes = bytes;
    return grown;
}

void *take(size_t bytes) { return grow(NULL, bytes, NULL); }

tc_buffer growing(void) { return (tc_buffer){.grow = grow}; }

void free_all(void) {
    while (block_count > 0) {
        free(blocks[--block_count].data);
        blocks[block_count].data = NULL;
        blocks[block_count].bytes = 0;
    }
}

unsigned char *new_copy(void) {
    size_t bytes = 1;
    for (size_t index = 0; index < block_count; index++) {
        bytes += blocks[index].bytes;
    }
    unsigned char *copy = malloc(bytes);
    CHECK(copy != NULL);
    save_all(copy);
    return copy;
}

void save_all(unsigned char *copy) {
    for (size_t index = 0; index < block_count; copy += blocks[index++].bytes) {
        memcpy(copy, blocks[index].data, blocks[index].bytes);
    }
}

void restore_all(const unsigned char *copy) {
    for (size_t index = 0; index < block_count; copy += blocks[index++].bytes) {
        memcpy(blocks[index].data, copy, blocks[index].bytes);
    }
}

bool is_all_as(const unsigned char *copy) {
    for (size_t index = 0; index < block_count; copy += blocks[index++].bytes) {
        if (memcmp(copy, blocks[index].data, blocks[index].bytes) != 0) {
            return false;
        }
    }
    return true;
}

tc_mesh_def yard_def(void) {
    // Each vertex has a texture coordinate too.
    static const float VERTICES[][5] = {{0, 0, 0, 0, 0},   {0, 0, 20, 0, 1}, {20, 0, 20, 1, 1},
                                        {20, 0, 0, 1, 0},  {10, 0, 0, 0, 0}, {10, 0, 14, 0, 1},
                                        {10, 3, 14, 1, 1}, {10, 3, 0, 1, 0}};
    static const uint16_t INDICES[] = {0, 1, 2, 0, 2, 3, 4, 5, 6, 4, 6, 7};
    static const uint16_t MATERIALS[] = {1, 1, 2, 2};
    tc_mesh_def def = tc_mesh_def_default();
    def.positions = VERTICES[0];
    def.vertex_count = COUNT(VERTICES);
    def.vertex_stride = sizeof VERTICES[0];
    def.indices = INDICES;
    def.index_bytes = sizeof INDICES[0];
    def.triangle_count = COUNT(MATERIALS);
    def.materials = MATERIALS;
    return def;
}

tc_mesh *new_mesh(const tc_mesh_def *def) {
    const size_t bytes = tc_mesh_bytes(def);
    const size_t scratch_bytes = tc_mesh_scratch_bytes(def);
    tc_mesh *mesh = NULL;
    OK(tc_mesh_create(def, take(bytes), bytes, take(scratch_bytes), scratch_bytes, &mesh));
    return mesh;
}

tc_heightfield_def field_def(void) {
    static float heights[25];
    for (size_t index = 0; index < COUNT(heights); index++) {
        heights[index] = 1;
    }
    tc_heightfield_def def = tc_heightfield_def_default();
    def.heights = heights;
    def.columns = def.rows = 5;
    return def;
}

tc_mesh *new_heightfield(const tc_heightfield_def *def) {
    const size_t bytes = tc_heightfield_bytes(def);
    tc_mesh *mesh = NULL;
    OK(tc_heightfield_create(def, take(bytes), bytes, &mesh));
    return mesh;
}

const tc_vec3 *cube_corners(void) {
    static const tc_vec3 CORNERS[] = {{-1, -1, -1}, {1, -1, -1}, {-1, 1, -1}, {1, 1, -1},
                                      {-1, -1, 1},  {1, -1, 1},  {-1, 1, 1},  {1, 1, 1}};
    return CORNERS;
}

tc_hull *new_cube(void) {
    const size_t bytes = tc_hull_bytes(cube_corners(), 8);
    const size_t scratch = tc_hull_scratch_bytes(cube_corners(), 8);
    tc_hull *hull = NULL;
    OK(tc_hull_create(cube_corners(), 8, take(bytes), bytes, take(scratch), scratch, &hull));
    return hull;
}

tc_scene *new_scene(size_t shapes, size_t mesh_bytes) {
    tc_scene_def def = tc_scene_def_default();
    def.max_shapes = shapes;
    def.max_meshes = 4;
    def.mesh_bytes = mesh_bytes;
    const size_t bytes = tc_scene_bytes(&def);
    tc_scene *scene = NULL;
    OK(tc_scene_create(&def, take(bytes), bytes, &scene));
    return scene;
}

tc_shape_id add_shape(tc_scene *scene, tc_geometry geometry, tc_vec3 position, uint64_t user_data) {
    tc_shape_def def = tc_shape_def_default(geometry);
    def.transform = tc_transform_at(position);
    def.user_data = user_data;
    tc_shape_id id;
    OK(tc_scene_add_shape(scene, &def, &id));
    return id;
}

tc_mover *new_mover(tc_vec3 position) {
    const tc_mover_def def = tc_mover_def_default(0.4F, 1.8F, 0.4F);
    tc_mover *mover = NULL;
    OK(tc_mover_create(&def, position, take(tc_mover_bytes()), tc_mover_bytes(), &mover));
    return mover;
}

tc_bake_def settings(void) { return tc_bake_def_default(0.4F, 1.8F, 0.4F); }

tc_buffer bake(const tc_source *source) {
    const tc_bake_def def = settings();
    tc_buffer scratch = growing();
    tc_buffer tiles = growing();
    OK(tc_bake(&def, source, &scratch, &tiles));
    return tiles;
}

tc_navmesh *open_navmesh(const void *data, size_t bytes) {
    const tc_navmesh_def def = tc_navmesh_def_default();
    const size_t memory = tc_navmesh_open_bytes(data, bytes, &def);
    tc_navmesh *navmesh = NULL;
    OK(tc_navmesh_open(data, bytes, &def, take(memory), memory, &navmesh));
    return navmesh;
}

tc_streamer *open_streamer(const tc_buffer *tiles, tc_navmesh **navmesh) {
    tc_streamer_def def = tc_streamer_def_default();
    def.max_obstacles = 4;
    def.max_changed_tiles = 32;
    const size_t bytes = tc_streamer_open_bytes(tiles->data, tiles->used, &def);
    tc_streamer *streamer = NULL;
    OK(tc_streamer_open(tiles->data, tiles->used, &def, take(bytes), bytes, &streamer, navmesh));
    return streamer;
}

tc_nav_filter *new_filter(const tc_nav_filter_def *def) {
    tc_nav_filter *filter = NULL;
    OK(tc_nav_filter_create(def, take(tc_nav_filter_bytes()), tc_nav_filter_bytes(), &filter));
    return filter;
}

tc_search *new_search(const tc_navmesh *navmesh, const tc_path_query *query) {
    const size_t bytes = tc_search_bytes(tc_navmesh_scratch_bytes(navmesh));
    tc_search *search = NULL;
    OK(tc_search_create(query, take(bytes), bytes, &search));
    return search;
}

tc_corridor *new_corridor(tc_vec3 position) {
    const size_t bytes = tc_corridor_bytes(64);
    tc_corridor *corridor = NULL;
    OK(tc_corridor_create(position, take(bytes), bytes, &corridor));
    return corridor;
}

tc_follower *new_follower(void) {
    const size_t bytes = tc_follower_bytes(64);
    tc_follower *follower = NULL;
    OK(tc_follower_create(take(bytes), bytes, &follower));
    return follower;
}

tc_crowd *new_crowd(const tc_navmesh *navmesh, size_t agents) {
    const tc_crowd_def def = tc_crowd_def_default(agents);
    const size_t bytes = tc_crowd_bytes(navmesh, &def);
    tc_crowd *crowd = NULL;
    OK(tc_crowd_create(navmesh, &def, take(bytes), bytes, &crowd));
    return crowd;
}
