#include "world.h"

#include <stdlib.h>
#include <string.h>

enum { SPARE_BYTES = 1 << 19, SCRATCH_BYTES = 1 << 19, OUT_BYTES = 1024 };

world *the;
span scratch, output;

static void make_scenes(void) {
    tc_mesh_def yard = yard_def();
    const tc_heightfield_def field = field_def();
    the->yard = new_mesh(&yard);
    the->mesh = new_heightfield(&field);
    the->hull = new_cube();
    tc_scene *scene = the->scenes[0] = new_scene(8, 8192);
    OK(tc_scene_add_mesh(scene, the->mesh, &the->stale_mesh));
    OK(tc_scene_remove_mesh(scene, the->stale_mesh));
    OK(tc_scene_add_hull(scene, the->hull, &the->stale_hull));
    OK(tc_scene_remove_hull(scene, the->stale_hull));
    the->stale_shape = add_shape(scene, TC_BOX, vec(0, 0, 0), 0);
    OK(tc_scene_remove_shape(scene, the->stale_shape));

    tc_shape_def level = tc_shape_def_default(TC_MESH);
    OK(tc_scene_add_mesh(scene, the->mesh, &the->meshes[0]));
    OK(tc_scene_add_mesh(scene, the->yard, &the->meshes[1]));
    OK(tc_scene_add_hull(scene, the->hull, &the->hulls[0]));
    level.mesh = the->meshes[1];
    level.number = 0;
    OK(tc_scene_add_shape(scene, &level, NULL));
    the->shapes[0] = add_shape(scene, TC_CYLINDER, vec(5, 0, 15), 1);
    OK(tc_scene_copy(the->scenes[1] = new_scene(8, 8192), scene));

    const tc_ray ray = tc_ray_between(vec(3, 1, 2), vec(3, -1, 2));
    OK(tc_scene_raycast_block(scene, &ray, NULL, &the->hit));
    the->hits = (tc_hits){.touches = take(2 * sizeof(tc_hit)), .capacity = 2};
    the->movers[0] = new_mover(vec(3, 0, 3));
    the->movers[1] = new_mover(vec(15, 0, 3));
}

static void make_navmeshes(void) {
    const tc_source source = tc_source_default(NULL, the->scenes[0]);
    const tc_bake_def def = settings();
    tc_buffer baking = {.data = scratch.data, .capacity = scratch.bytes};
    the->tiles = growing();
    OK(tc_bake(&def, &source, &baking, &the->tiles));
    const size_t bytes = tc_baker_bytes(&def, 1);
    OK(tc_baker_create(&def, take(bytes), bytes, &the->baker));
    OK(tc_baker_start(the->baker, (tc_tile_coord){1, 1}));
    tc_bake_step step;
    OK(tc_baker_step(the->baker, &source, UINT32_MAX, &step));
    the->tile = (span){memcpy(take(step.tile_bytes), step.tile, step.tile_bytes), step.tile_bytes};
    OK(tc_baker_start(the->baker, (tc_tile_coord){0, 0}));

    tc_volume crate = tc_volume_default(TC_VOLUME_CYLINDER);
    crate.base = vec(15, 0, 15);
    crate.radius = 1;
    crate.height = 2;
    const tc_link_def link = tc_link_def_default(LINK, vec(9, 0, 2), vec(11, 0, 2), 0.5F);
    for (int copy = 0; copy < 2; copy++) {
        tc_streamer *streamer = open_streamer(&the->tiles, &the->navmeshes[copy]);
        the->streamers[copy] = streamer;
        OK(tc_navmesh_add_link(the->navmeshes[copy], &link));
        OK(tc_streamer_add_obstacle(streamer, &crate, &the->stale_obstacle));
        OK(tc_streamer_remove_obstacle(streamer, the->stale_obstacle));
        OK(tc_streamer_add_obstacle(streamer, &crate, &the->obstacles[0]));
    }
}

// The corridor and the first agent have come to the link.
static void make_agents(void) {
    const tc_navmesh *navmesh = the->navmeshes[0];
    const tc_nav_filter_def filter = tc_nav_filter_def_default();
    the->filter = new_filter(&filter);
    const tc_path_query query = tc_path_query_default(vec(8, 0, 2), vec(18, 0, 2));
    OK(tc_navmesh_nearest(navmesh, NULL, query.from, NULL, &the->ground));
    the->search = new_search(navmesh, &query);
    OK(tc_search_step(the->search, navmesh, NULL, UINT32_MAX, NULL, 0, the->out));
    the->corridor = new_corridor(query.from);
    OK(tc_corridor_follow(the->corridor, navmesh, NULL, the->search, NULL));
    OK(tc_corridor_advance(the->corridor, navmesh, NULL, 9, NULL));
    the->follower = new_follower();

    tc_crowd *crowd = the->crowds[0] = new_crowd(navmesh, POOL);
    tc_agent_def def = tc_agent_def_default(0.4F, 4, 20);
    def.link_speed = 0;
    OK(tc_crowd_add_agent(crowd, &def, query.from, &the->stale_agent));
    OK(tc_crowd_remove_agent(crowd, the->stale_agent));
    OK(tc_crowd_add_agent(crowd, &def, query.from, &the->agents[0]));
    OK(tc_crowd_add_agent(crowd, &def, vec(3, 0, 9), &the->agents[1]));
    OK(tc_crowd_send_to(crowd, the->agents[0], query.to));
    for (int frame = 0; frame < 30; frame++) {
        OK(tc_crowd_step(crowd, navmesh, NULL, 0, 0.05F, 500));
    }
    OK(tc_crowd_copy(the->crowds[1] = new_crowd(navmesh, POOL), crowd));
}

void make_world(void) {
    scratch = (span){calloc(SCRATCH_BYTES, 1), SCRATCH_BYTES};
    output = (span){calloc(SCRATCH_BYTES, 1), SCRATCH_BYTES};
    the = memset(take(sizeof *the), 0, sizeof *the);
    the->spare = (span){take(SPARE_BYTES), SPARE_BYTES};
    the->out = take(OUT_BYTES);
    the->other_out = take(OUT_BYTES);
    the->array = take(ARRAY * sizeof(tc_hit));
    make_scenes();
    make_navmeshes();
    make_agents();
}
