// Meshes, scenes, queries and the mover, against answers that are worked by hand.

#include <math.h>
#include <string.h>

#include "check.h"

static const uint64_t ENTITY = 0x1122334455667788U;

static void a_mesh_answers_the_same_after_saving(void) {
    const tc_mesh_def def = yard_def();
    tc_mesh_info info;
    OK(tc_mesh_get_info(new_mesh(&def), &info));
    CHECK(info.triangle_count == 4 && is_at(info.bounds.max, 20, 3, 20));
    const void *saved = memcpy(take(info.data_bytes), info.data, info.data_bytes);
    const size_t bytes = tc_mesh_open_bytes();
    tc_mesh *mesh = NULL;
    OK(tc_mesh_open(saved, info.data_bytes, take(bytes), bytes, &mesh));

    tc_ray ray = {vec(2, 1, 10), vec(3, 0, 0), 0, INFINITY};
    tc_hit hit;
    OK(tc_mesh_raycast(mesh, &ray, &hit));
    CHECK(hit.found && hit.distance == 8 && hit.triangle == 2 && hit.material == 2);
    CHECK(is_at(hit.position, 10, 1, 10) && is_at(hit.normal, -1, 0, 0));
    tc_vec3 corners[3];
    OK(tc_mesh_get_triangle(mesh, hit.triangle, corners));
    CHECK(is_at(corners[0], 10, 0, 0) && is_at(corners[2], 10, 3, 14));

    bool is_hit = false;
    OK(tc_mesh_is_hit(mesh, &ray, &is_hit));
    CHECK(is_hit);
    ray.min_distance = 8.01F;
    OK(tc_mesh_raycast(mesh, &ray, &hit));
    CHECK(!hit.found);

    const tc_solid ball = tc_solid_default(TC_SPHERE, vec(2, 1, 10));
    OK(tc_mesh_sweep(mesh, &ball, vec(20, 0, 0), &hit));
    CHECK(is_near(hit.distance, 7.5F));
    OK(tc_mesh_sweep(mesh, &ball, vec(0, 0, 0), &hit));
    CHECK(!hit.found);
}

static tc_response by_user_data(uint64_t data, uint32_t number, uint32_t layers, void *context) {
    (void)number, (void)layers;
    return data == *(const uint64_t *)context ? TC_BLOCK : TC_TOUCH;
}

static tc_response beyond_five(const tc_hit *hit, tc_response response, void *context) {
    (void)context;
    return hit->distance > 5 ? response : TC_IGNORE;
}

// A sphere, a capsule, a cylinder and a box at x = 2, 4, 6 and 8, over a plane at y = -2.
static tc_scene *new_row(tc_shape_id ids[4]) {
    tc_scene *scene = new_scene(8, 4096);
    for (tc_geometry geometry = TC_SPHERE; geometry <= TC_BOX; geometry++) {
        const tc_vec3 position = vec((float)(2 + 2 * geometry), 0, 0);
        ids[geometry] = add_shape(scene, geometry, position, ENTITY + geometry);
    }
    add_shape(scene, TC_PLANE, vec(0, -2, 0), 0);
    OK(tc_scene_rebuild_tree(scene));
    return scene;
}

static void filters_class_touches_and_blocks(void) {
    tc_shape_id ids[4];
    const tc_scene *scene = new_row(ids);
    const tc_ray ray = tc_ray_between(vec(0, 0, 0), vec(20, 0, 0));
    uint64_t blocker = ENTITY + TC_BOX;
    tc_query query = tc_query_default();
    query.pre_filter = by_user_data;
    query.context = &blocker;

    tc_hits hits = {.touches = take(3 * sizeof(tc_hit)), .capacity = 3};
    OK(tc_scene_raycast(scene, &ray, &query, &hits));
    CHECK(hits.count == 3 && !hits.overflow && is_near(hits.block.distance, 7.5F));
    for (size_t index = 0; index < 3; index++) {
        const tc_hit *touch = &hits.touches[index];
        CHECK(touch->user_data == ENTITY + index && touch->shape.bits == ids[index].bits);
        CHECK(touch->found && touch->entering && is_near(touch->distance, 1.5F + 2 * (float)index));
    }
    hits.capacity = 2;
    OK(tc_scene_raycast(scene, &ray, &query, &hits));
    CHECK(hits.count == 2 && hits.overflow && hits.block.user_data == blocker);
    query.post_filter = beyond_five;
    OK(tc_scene_raycast(scene, &ray, &query, &hits));
    CHECK(hits.count == 1 && hits.touches[0].user_data == ENTITY + TC_CYLINDER);

    tc_hit hit;
    OK(tc_scene_raycast_block(scene, &ray, &query, &hit));
    CHECK(hit.user_data == blocker);
    query = tc_query_default();
    query.ignored = ids[TC_SPHERE];
    OK(tc_scene_raycast_block(scene, &ray, &query, &hit));
    CHECK(hit.user_data == ENTITY + TC_CAPSULE);
    query.flags = TC_QUERY_DYNAMIC_ONLY;
    OK(tc_scene_raycast_block(scene, &ray, &query, &hit));
    CHECK(!hit.found);
}

static void a_batch_gives_each_ray_its_own_hit(void) {
    enum { RAYS = 1000 };
    tc_shape_id ids[4];
    const tc_scene *scene = new_row(ids);
    const tc_mesh_def def = yard_def();
    const tc_mesh *mesh = new_mesh(&def);
    tc_ray *rays = take(RAYS * sizeof *rays);
    tc_hit *hits = take(RAYS * sizeof *hits);
    for (int index = 0; index < RAYS; index++) {
        rays[index] = (tc_ray){vec((float)index / 50, 3, 0.1F), vec(-0.3F, -1, 0), 0, 4};
    }
    const size_t sizes[] = {tc_batch_scratch_bytes(1), tc_batch_scratch_bytes(RAYS)};
    for (size_t run = 0; run < 4; run++) {
        const size_t bytes = sizes[run % 2];
        OK(run < 2 ? tc_scene_raycast_batch(scene, rays, RAYS, NULL, take(bytes), bytes, hits)
                   : tc_mesh_raycast_batch(mesh, rays, RAYS, take(bytes), bytes, hits));
        int found = 0;
        for (int index = 0; index < RAYS; index++) {
            tc_hit alone;
            OK(run < 2 ? tc_scene_raycast_block(scene, &rays[index], NULL, &alone)
                       : tc_mesh_raycast(mesh, &rays[index], &alone));
            CHECK(alone.found == hits[index].found && alone.distance == hits[index].distance);
            CHECK(alone.user_data == hits[index].user_data);
            found += alone.found;
        }
        CHECK(found > 100 && found < RAYS);
    }
}

static void solids_sweep_and_overlap(void) {
    tc_shape_id ids[4];
    const tc_scene *scene = new_row(ids);
    // Each reaches 1 below its centre.
    tc_solid solids[TC_HULL + 1];
    for (tc_geometry geometry = TC_SPHERE; geometry <= TC_HULL; geometry++) {
        solids[geometry] = tc_solid_default(geometry, vec(20, 3, 0));
    }
    solids[TC_SPHERE].radius = 1;
    solids[TC_CYLINDER].radius = 3;
    solids[TC_CYLINDER].half_length = 1;
    solids[TC_BOX].half_extents = vec(2, 1, 2);
    solids[TC_HULL].hull = new_cube();
    tc_hits hits = {.touches = take(4 * sizeof(tc_hit)), .capacity = 4};
    for (size_t index = 0; index < COUNT(solids); index++) {
        OK(tc_scene_sweep(scene, &solids[index], vec(0, -9, 0), NULL, &hits));
        CHECK(is_near(hits.block.distance, 4) && is_at(hits.block.normal, 0, 1, 0));
    }

    tc_solid between = tc_solid_default(TC_SPHERE, vec(3, 0, 0));
    between.skin = 0.1F;
    OK(tc_scene_overlap(scene, &between, NULL, &hits));
    CHECK(hits.count == 2 && hits.touches[1].user_data == ENTITY + TC_CAPSULE);
    OK(tc_scene_sweep(scene, &between, vec(0, 0, 0), NULL, &hits));
    CHECK(hits.block.found && hits.block.distance == 0);
    OK(tc_scene_overlap_shape(scene, ids[TC_CYLINDER], NULL, &hits));
    CHECK(hits.count == 0);
    OK(tc_scene_sweep_shape(scene, ids[TC_CYLINDER], vec(5, 0, 0), NULL, &hits));
    CHECK(is_near(hits.block.distance, 1) && hits.block.shape.bits == ids[TC_BOX].bits);
    tc_face face;
    OK(tc_scene_get_face(scene, &hits.block, vec(1, 0, 0), &face));
    CHECK(is_at(face.normal, -1, 0, 0) && !face.is_triangle);

    tc_solid sunk = tc_solid_default(TC_SPHERE, vec(20, -2, 0));
    sunk.radius = 1;
    tc_vec3 vector;
    bool is_free = false;
    OK(tc_scene_push_out(scene, &sunk, NULL, &vector, &is_free));
    CHECK(is_free && vector.y >= 1 && vector.y < 1.01F);
    tc_separation separation;
    OK(tc_solid_separation(&solids[0], &sunk, &separation));
    CHECK(is_near(separation.distance, 3) && is_at(separation.normal, 0, 1, 0));
    OK(tc_scene_closest_point(scene, vec(9.5F, 0, 0), 9, NULL, &hits.block));
    CHECK(is_at(hits.block.position, 8.5F, 0, 0));
}

static tc_hit drop_at(const tc_scene *scene, float x, float z) {
    const tc_ray ray = {vec(x, 10, z), vec(0, -1, 0), 0, 99};
    tc_hit hit;
    OK(tc_scene_raycast_block(scene, &ray, NULL, &hit));
    return hit;
}

static void shapes_are_edited_and_rolled_back(void) {
    const void *data = NULL;
    size_t bytes = 0;
    OK(tc_hull_get_data(new_cube(), &data, &bytes));
    tc_hull *hull = NULL;
    OK(tc_hull_open(data, bytes, take(tc_hull_open_bytes()), tc_hull_open_bytes(), &hull));
    tc_scene *scene = new_scene(1, bytes);
    tc_shape_def def = tc_shape_def_default(TC_HULL);
    OK(tc_scene_add_hull(scene, hull, &def.hull));
    def.number = 7;
    def.material = 9;
    tc_shape_id id;
    OK(tc_scene_add_shape(scene, &def, &id));
    tc_scene *snapshot = new_scene(2, bytes);
    OK(tc_scene_copy(snapshot, scene));

    const float matrix[16] = {2, 0, 0, 0, 0, 3, 0, 0, 0, 0, 2, 0, 5, 1, 0, 1};
    tc_transform transform;
    OK(tc_transform_from_matrix(matrix, &transform));
    OK(tc_scene_set_transform(scene, id, &transform));
    CHECK(is_near(drop_at(scene, 5, 0).distance, 6) && drop_at(scene, 5, 0).material == 9);
    tc_aabb bounds;
    OK(tc_scene_get_shape(scene, id, &def, &bounds));
    CHECK(fabsf(bounds.max.x - 7) < 0.01F);
    def.user_data = ENTITY;
    OK(tc_scene_set_shape(scene, id, &def));
    CHECK(drop_at(scene, 5, 0).user_data == ENTITY && drop_at(scene, 5, 0).number == 7);

    CHECK(tc_scene_remove_hull(scene, def.hull) == TC_ERROR_IN_USE);
    OK(tc_scene_remove_shape(scene, id));
    OK(tc_scene_remove_hull(scene, def.hull));
    tc_scene_info info;
    OK(tc_scene_get_info(scene, &info));
    CHECK(info.shapes.used == 0 && info.shapes.high_water == 1 && info.shapes.capacity == 1);
    OK(tc_scene_copy(scene, snapshot));
    CHECK(is_near(drop_at(scene, 0, 0).distance, 9) && drop_at(scene, 0, 0).shape.bits == id.bits);
}

static void meshes_in_a_scene_are_edited(void) {
    tc_scene *scene = new_scene(2, 8192);
    const tc_heightfield_def field = field_def();
    tc_shape_def def = tc_shape_def_default(TC_MESH);
    OK(tc_scene_add_mesh(scene, new_heightfield(&field), &def.mesh));
    tc_shape_id id;
    OK(tc_scene_add_shape(scene, &def, &id));
    const float heights[] = {3, 3, 3, 3};
    tc_patch_def patch = tc_patch_def_default();
    patch.heights = heights;
    patch.first_column = 2;
    patch.columns = patch.rows = 2;
    OK(tc_scene_edit_heights(scene, def.mesh, &patch));
    const tc_hit hit = drop_at(scene, 2.7F, 0.2F);
    CHECK(is_near(hit.distance, 7) && is_near(drop_at(scene, 0.5F, 2.5F).distance, 9));
    tc_face face;
    OK(tc_scene_get_face(scene, &hit, vec(0, -1, 0), &face));
    CHECK(face.is_triangle && is_at(face.normal, 0, 1, 0));
    CHECK(face.corners[0].y == 3 && face.corners[1].y == 3 && face.corners[2].y == 3);
    OK(tc_scene_remove_shape(scene, id));
    OK(tc_scene_remove_mesh(scene, def.mesh));

    tc_mesh_def yard = yard_def();
    OK(tc_scene_add_mesh(scene, new_mesh(&yard), &def.mesh));
    OK(tc_scene_add_shape(scene, &def, NULL));
    float raised[8][5];
    memcpy(raised, yard.positions, sizeof raised);
    for (int vertex = 0; vertex < 8; vertex++) {
        raised[vertex][1] += 2;
    }
    yard.positions = raised[0];
    OK(tc_scene_refit_mesh(scene, def.mesh, &yard));
    CHECK(is_near(drop_at(scene, 3, 5).distance, 8));
}

static void a_mesh_within_a_scenes_data_takes_no_bytes(void) {
    const tc_mesh_def yard = yard_def();
    const tc_mesh *mesh = new_mesh(&yard);
    tc_mesh_info info;
    OK(tc_mesh_get_info(mesh, &info));
    tc_scene_def def = tc_scene_def_default();
    def.in_place = info.data;
    def.in_place_bytes = info.data_bytes;
    tc_scene *scene = NULL;
    OK(tc_scene_create(&def, take(tc_scene_bytes(&def)), tc_scene_bytes(&def), &scene));
    tc_shape_def shape = tc_shape_def_default(TC_MESH);
    OK(tc_scene_add_mesh(scene, mesh, &shape.mesh));
    OK(tc_scene_add_shape(scene, &shape, NULL));
    CHECK(drop_at(scene, 3, 5).distance == 10);
}

static void a_mover_stops_at_a_wall_and_crouches(void) {
    tc_scene *scene = new_scene(3, 0);
    add_shape(scene, TC_PLANE, vec(0, 0, 0), 1);
    add_shape(scene, TC_BOX, vec(5, 1, 0), 2);
    add_shape(scene, TC_BOX, vec(0, 1.9F, 9), 3);
    tc_mover *mover = new_mover(vec(0, 0, 0));
    tc_mover *before = new_mover(vec(0, 0, 0));
    tc_hits touched = {.touches = take(4 * sizeof(tc_hit)), .capacity = 4};
    tc_movement movement;
    OK(tc_mover_advance(mover, scene, vec(9, -0.1F, 0), NULL, &touched, &movement));
    CHECK(movement.position.x > 4 && movement.position.x <= 4.1F && touched.count == 2);
    CHECK(movement.ground.user_data == 1 && movement.wall.user_data == 2 && !movement.is_wedged);
    OK(tc_mover_copy(mover, before));
    OK(tc_mover_advance(mover, scene, vec(1, -0.1F, 0), NULL, NULL, &movement));
    CHECK(is_near(movement.position.x, 1) && !movement.wall.found);

    bool fits = false;
    OK(tc_mover_set_height(mover, scene, 1, NULL, &fits));
    CHECK(fits);
    OK(tc_mover_teleport(mover, vec(0, 0.05F, 9)));
    OK(tc_mover_set_height(mover, scene, 1.8F, NULL, &fits));
    CHECK(!fits);
}

int main(void) {
    CHECK(tc_version() == TC_VERSION);
    a_mesh_answers_the_same_after_saving();
    filters_class_touches_and_blocks();
    a_batch_gives_each_ray_its_own_hit();
    solids_sweep_and_overlap();
    shapes_are_edited_and_rolled_back();
    meshes_in_a_scene_are_edited();
    a_mesh_within_a_scenes_data_takes_no_bytes();
    a_mover_stops_at_a_wall_and_crouches();
    free_all();
    return 0;
}
