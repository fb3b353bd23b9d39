// The calls on meshes, hulls, scenes and movers.

#include <string.h>

#include "calls.h"
#include "world.h"

// Most calls go to the first of each pair, so that sequences build on one another.
#define SCENE object(the->scenes[below(8) == 7])
#define SHAPE ((tc_shape_id){id(the->shapes[below(POOL)].bits, the->stale_shape.bits)})
#define MESH(skip)                                                                                 \
    ((tc_mesh_id){id(the->meshes[((skip) + below(POOL)) % POOL].bits, the->stale_mesh.bits)})
#define HULL ((tc_hull_id){id(the->hulls[below(POOL)].bits, the->stale_hull.bits)})
#define OUT needed(the->out)
// A bool can't be misaligned.
#define FLAG (spoil(TC_ERROR_NULL) ? NULL : the->out)

static tc_mesh_def *mesh_def(void) {
    static tc_mesh_def def;
    def = yard_def();
    def.compact = below(4) == 3;
    def.indexed = below(2);
    def.positions = needed(def.positions);
    def.indices = needed(def.indices);
    def.materials = optional(def.materials);
    return definition(&def);
}

static tc_mesh_def *moved_mesh_def(void) {
    static float vertices[8][5];
    static tc_mesh_def def;
    def = yard_def();
    memcpy(vertices, def.positions, sizeof vertices);
    vertices[below(8)][1] = real(0, 2);
    def.positions = vertices[0];
    return spoil(TC_ERROR_NULL) ? NULL : optional_definition(&def);
}

static tc_heightfield_def *heightfield_def(void) {
    static tc_heightfield_def def;
    def = field_def();
    def.heights = needed(def.heights);
    def.rows -= below(5);
    return definition(&def);
}

static tc_patch_def *patch_def(void) {
    static const bool HOLES[] = {false, true};
    static float heights[4];
    static tc_patch_def def;
    heights[0] = heights[1] = heights[2] = 1;
    heights[3] = real(0, 3);
    def = tc_patch_def_default();
    def.heights = needed(heights);
    def.holes = below(2) ? HOLES : NULL;
    def.columns = def.rows = 2;
    def.first_column = below(5);
    def.first_row = below(5);
    return definition(&def);
}

static tc_scene_def *scene_def(void) {
    static tc_scene_def def;
    def = tc_scene_def_default();
    def.max_shapes = below(8) < 7 ? below(256) : SIZE_MAX >> below(64);
    return definition(&def);
}

static tc_shape_def *shape_def(void) {
    static tc_shape_def def;
    def = tc_shape_def_default(below(8));
    if (def.geometry <= TC_CYLINDER) def.radius = real(0.5F, 3);
    if (def.geometry == TC_CAPSULE || def.geometry == TC_CYLINDER) def.half_length = real(1, 3);
    if (def.geometry == TC_BOX) def.half_extents.x = real(1, 3);
    if (def.geometry == TC_HULL) def.hull = HULL;
    if (def.geometry == TC_MESH) def.mesh = MESH(0);
    if (def.geometry == TC_PLANE) def.normal = offset();
    def.transform = transform();
    def.user_data = below(3);
    def.number = below(4) < 3 ? TC_ANY_NUMBER : below(4);
    def.is_dynamic = below(2);
    return definition(&def);
}

static tc_solid *solid(tc_solid *made) {
    *made = tc_solid_default(below(6), vec(0, 0, 0));
    if (made->geometry <= TC_CYLINDER) made->radius = real(0.5F, 3);
    if (made->geometry == TC_BOX) made->half_extents = vec(1, real(1, 3), 1);
    if (made->geometry == TC_HULL) made->hull = object(the->hull);
    made->skin = real(0, 1);
    made->transform = transform();
    return definition(made);
}

#define SOLID solid(&(tc_solid){0})

static tc_ray *rays(size_t count) {
    static tc_ray made[ARRAY];
    for (size_t index = 0; index < count; index++) {
        made[index].origin = point();
        made[index].direction = offset();
        made[index].min_distance = real(0, 2);
        made[index].max_distance = real(30, 0);
    }
    return needed(made);
}

static tc_response before(uint64_t user_data, uint32_t number, uint32_t layers, void *context) {
    (void)number, (void)layers, (void)context;
    return (tc_response)user_data;
}

static tc_response after(const tc_hit *hit, tc_response response, void *context) {
    CHECK(hit->found && context == the);
    return hit->triangle % 2 ? TC_TOUCH : response;
}

static tc_query *query(void) {
    static tc_query made;
    made = tc_query_default();
    made.flags = spoil(TC_ERROR_INVALID) ? 256 : below(192);
    made.ignored.bits = below(2) ? the->shapes[below(POOL)].bits : 0;
    if (spoil(TC_ERROR_STALE_ID)) made.ignored = the->stale_shape;
    made.cached = the->shapes[below(POOL)];
    made.pre_filter = below(2) ? before : NULL;
    made.post_filter = below(2) ? after : NULL;
    made.context = the;
    return optional_definition(&made);
}

static tc_hit *last_hit(void) {
    static tc_hit hit;
    hit = the->hit;
    hit.shape.bits = id(hit.shape.bits, the->stale_shape.bits);
    hit.position.x += real(0, 1);
    hit.triangle += below(4);
    return needed(&hit);
}

static tc_status mesh_call(void) {
    if (is_chosen()) return sized(tc_mesh_bytes(mesh_def()));
    if (is_chosen()) return sized(tc_mesh_scratch_bytes(mesh_def()));
    if (is_chosen()) return sized(tc_heightfield_bytes(heightfield_def()));
    if (is_chosen()) return sized(tc_hull_bytes(needed(cube_corners()), 8));
    if (is_chosen()) return sized(tc_hull_scratch_bytes(needed(cube_corners()), 8));
    if (is_chosen()) {
        const span own = memory(the->spare);
        const span work = memory(scratch);
        tc_mesh_def *def = below(2) ? mesh_def() : moved_mesh_def();
        return tc_mesh_create(def, own.data, own.bytes, work.data, work.bytes, OUT);
    }
    if (is_chosen()) {
        const tc_heightfield_def first = field_def();
        const span own = memory((span){the->mesh, tc_heightfield_bytes(&first)});
        return tc_heightfield_create(heightfield_def(), own.data, own.bytes, OUT);
    }
    if (is_chosen()) {
        tc_vec3 points[8];
        memcpy(points, cube_corners(), sizeof points);
        points[7] = point();
        const span own = memory(the->spare);
        const span work = memory(scratch);
        return tc_hull_create(needed(points), 8, own.data, own.bytes, work.data, work.bytes, OUT);
    }
    if (is_chosen()) {
        tc_mesh_info info;
        OK(tc_mesh_get_info(the->yard, &info));
        const span own = memory(the->spare);
        const size_t bytes = spoil(TC_ERROR_DAMAGED) ? 40 : info.data_bytes;
        return tc_mesh_open(needed(info.data), bytes, own.data, own.bytes, OUT);
    }
    if (is_chosen()) {
        const void *data = NULL;
        size_t bytes = 0;
        OK(tc_hull_get_data(the->hull, &data, &bytes));
        const span own = memory(the->spare);
        return tc_hull_open(needed(data), bytes, own.data, own.bytes, OUT);
    }
    if (is_chosen()) return tc_hull_get_data(object(the->hull), OUT, needed(the->other_out));

    const tc_mesh *mesh = below(2) ? the->mesh : the->yard;
    if (is_chosen()) return tc_mesh_get_info(object(mesh), OUT);
    if (is_chosen()) return tc_mesh_get_triangle(object(mesh), below(40), OUT);
    if (is_chosen()) return tc_mesh_raycast(object(mesh), rays(1), OUT);
    if (is_chosen()) return tc_mesh_is_hit(object(mesh), rays(1), FLAG);
    if (is_chosen()) return tc_mesh_sweep(object(mesh), SOLID, offset(), OUT);
    if (is_chosen()) {
        const span work = memory((span){scratch.data, tc_batch_scratch_bytes(below(9))});
        return tc_mesh_raycast_batch(object(mesh), rays(3), 3, work.data, work.bytes, OUT);
    }
    if (is_chosen()) return tc_solid_separation(SOLID, SOLID, OUT);
    if (is_chosen()) {
        float matrix[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
        const uint32_t element = below(16);
        matrix[element] = real(1, 3);
        return tc_transform_from_matrix(needed(matrix), OUT);
    }
    return NO_SUCH_CALL;
}

static tc_status edit_call(void) {
    if (is_chosen()) return sized(tc_scene_bytes(scene_def()));
    if (is_chosen()) {
        const span own = memory(the->spare);
        return tc_scene_create(scene_def(), own.data, own.bytes, OUT);
    }
    if (is_chosen()) return tc_scene_copy(SCENE, object(the->scenes[below(2) == 0]));
    if (is_chosen()) return tc_scene_get_info(SCENE, OUT);
    if (is_chosen()) return tc_scene_rebuild_tree(SCENE);
    if (is_chosen()) {
        return tc_scene_add_mesh(SCENE, object(the->mesh), needed(&the->meshes[below(POOL)]));
    }
    if (is_chosen()) {
        return tc_scene_add_hull(SCENE, object(the->hull), needed(&the->hulls[below(POOL)]));
    }
    if (is_chosen()) return tc_scene_remove_mesh(SCENE, MESH(0));
    if (is_chosen()) return tc_scene_remove_hull(SCENE, HULL);
    if (is_chosen()) return tc_scene_refit_mesh(SCENE, MESH(1), moved_mesh_def());
    if (is_chosen()) return tc_scene_edit_heights(SCENE, MESH(0), patch_def());
    if (is_chosen()) {
        return tc_scene_add_shape(SCENE, shape_def(), optional(&the->shapes[below(POOL)]));
    }
    if (is_chosen()) return tc_scene_remove_shape(SCENE, SHAPE);
    if (is_chosen()) {
        tc_shape_def def = tc_shape_def_default(TC_BOX);
        return tc_scene_get_shape(SCENE, SHAPE, definition(&def), optional(the->out));
    }
    if (is_chosen()) return tc_scene_set_shape(SCENE, SHAPE, shape_def());
    if (is_chosen()) {
        const tc_transform pose = transform();
        return tc_scene_set_transform(SCENE, SHAPE, needed(&pose));
    }
    return NO_SUCH_CALL;
}

static tc_hits *hits(void) {
    static tc_hits made;
    made = the->hits;
    made.touches = needed(made.touches);
    return needed(&made);
}

static tc_status query_call(void) {
    if (is_chosen()) return tc_scene_raycast(SCENE, rays(1), query(), hits());
    if (is_chosen()) return tc_scene_raycast_block(SCENE, rays(1), query(), needed(&the->hit));
    if (is_chosen()) {
        const span work = memory((span){scratch.data, tc_batch_scratch_bytes(below(9))});
        return tc_scene_raycast_batch(SCENE, rays(3), 3, query(), work.data, work.bytes, OUT);
    }
    if (is_chosen()) return tc_scene_sweep(SCENE, SOLID, offset(), query(), hits());
    if (is_chosen()) return tc_scene_overlap(SCENE, SOLID, query(), hits());
    if (is_chosen()) return tc_scene_sweep_shape(SCENE, SHAPE, offset(), query(), hits());
    if (is_chosen()) return tc_scene_overlap_shape(SCENE, SHAPE, query(), hits());
    if (is_chosen()) {
        return tc_scene_closest_point(SCENE, point(), real(9, 0), query(), needed(&the->hit));
    }
    if (is_chosen()) return tc_scene_push_out(SCENE, SOLID, query(), OUT, the->other_out);
    if (is_chosen()) return tc_scene_get_face(SCENE, last_hit(), offset(), OUT);
    return NO_SUCH_CALL;
}

static tc_status mover_call(void) {
    tc_mover *mover = the->movers[0];
    if (is_chosen()) {
        tc_mover_def def = tc_mover_def_default(real(0.4F, 1), real(2, 3), real(0.4F, 1));
        def.max_slope_degrees = real(45, 80);
        def.snap_distance = real(0.2F, 1);
        def.skin = real(0.01F, 0.1F);
        const span own = memory((span){mover, tc_mover_bytes()});
        return tc_mover_create(definition(&def), point(), own.data, own.bytes, OUT);
    }
    if (is_chosen()) return tc_mover_copy(object(mover), object(the->movers[below(2) == 0]));
    if (is_chosen()) {
        return tc_mover_advance(object(mover), SCENE, offset(), query(), optional(&the->hits), OUT);
    }
    if (is_chosen()) return tc_mover_teleport(object(mover), point());
    if (is_chosen()) return tc_mover_set_height(object(mover), SCENE, real(1, 3), query(), FLAG);
    return NO_SUCH_CALL;
}

tc_status scene_call(void) {
    tc_status status = mesh_call();
    if (status == NO_SUCH_CALL) status = edit_call();
    if (status == NO_SUCH_CALL) status = query_call();
    return status == NO_SUCH_CALL ? mover_call() : status;
}
