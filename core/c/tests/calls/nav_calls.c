// The calls that bake, search, steer and draw.

#include "calls.h"
#include "world.h"

#define NAVMESH object(the->navmeshes[below(8) == 7])
#define STREAMER object(the->streamers[below(8) == 7])
#define CROWD object(the->crowds[below(8) == 7])
#define CORRIDOR object(the->corridor)
#define FILTER (below(2) ? NULL : optional_object(the->filter))
#define AGENT(skip)                                                                                \
    ((tc_agent_id){id(the->agents[((skip) + below(POOL)) % POOL].bits, the->stale_agent.bits)})
#define OBSTACLE ((tc_obstacle_id){id(the->obstacles[below(POOL)].bits, the->stale_obstacle.bits)})
#define NUMBER (spoil(TC_ERROR_STALE_ID) ? 99 : LINK + below(3))
#define TILES needed(the->tiles.data), the->tiles.used
#define BUDGET (100 + 100 * below(256))
#define OUT needed(the->out)

// These are tame, since tiny cells make a bake that is valid and takes hours.
static tc_bake_def *bake_def(void) {
    static tc_bake_def def;
    def = tc_bake_def_default(tame(0.6F, 2), tame(1.8F, 3), tame(0.4F, 1));
    def.max_slope_degrees = tame(45, 80);
    def.origin.x = tame(0, 9);
    def.cell_size = tame(0.4F, 1);
    def.cell_height = tame(0.2F, 1);
    def.max_edge_length = tame(0, 20);
    def.max_edge_error_cells = tame(1, 3);
    def.detail_error_cells = tame(1, 3);
    def.max_drop = tame(0, 3);
    def.max_jump_length = tame(0, 3);
    def.max_jump_height = tame(0, 1);
    return definition(&def);
}

static tc_volume *volume(void) {
    static const tc_vec3 OUTLINE[] = {{3, 0, 3}, {3, 0, 9}, {9, 0, 3}};
    static tc_volume made;
    made = tc_volume_default(below(3));
    if (made.shape == TC_VOLUME_BOX) {
        made.bounds = box();
    } else if (made.shape == TC_VOLUME_CYLINDER) {
        made.base = point();
        made.radius = real(1, 3);
        made.height = real(1, 3);
    } else {
        made.outline = needed(OUTLINE);
        made.corners = COUNT(OUTLINE);
        made.bottom = real(-1, 0);
        made.top = real(1, 3);
    }
    made.area = below(2) ? below(70) : TC_AREA_BLOCKED;
    made.tag = below(2) * TAG;
    return definition(&made);
}

static tc_source *source(void) {
    static tc_source made;
    made = below(2) ? tc_source_default(object(the->yard), NULL)
                    : tc_source_default(NULL, object(the->scenes[0]));
    if (below(4) == 0) {
        made.volumes = volume();
        made.volume_count = 1;
    }
    return definition(&made);
}

static tc_buffer *buffer(tc_buffer *made, span whole) {
    *made = (tc_buffer){.data = needed(whole.data), .capacity = whole.bytes};
    if (spoil(TC_ERROR_FULL)) made->capacity = 8;
    return needed(made);
}

#define BUFFER(whole) buffer(&(tc_buffer){0}, whole)

static tc_navmesh_def *navmesh_def(void) {
    static tc_navmesh_def def;
    def = below(2) ? tc_navmesh_def_small() : tc_navmesh_def_default();
    def.max_tiles = below(8) < 7 ? below(256) : SIZE_MAX >> below(64);
    def.tile_bytes = below(8) < 7 ? below(256) : SIZE_MAX >> below(64);
    return definition(&def);
}

static tc_streamer_def *streamer_def(void) {
    static tc_streamer_def def;
    def = tc_streamer_def_default();
    def.max_changed_tiles = 4;
    def.max_obstacles = below(8) < 7 ? below(8) : SIZE_MAX >> below(64);
    return definition(&def);
}

static tc_path_query *path_query(void) {
    static tc_path_query query;
    static tc_vec3 reach;
    query = tc_path_query_default(point(), point());
    query.flags = spoil(TC_ERROR_INVALID) ? 8 : below(8);
    reach = vec(1, real(1, 3), 1);
    query.reach = optional(&reach);
    return definition(&query);
}

static tc_nav_point *nav_point(void) {
    static tc_nav_point made;
    made = the->ground;
    made.position.x += real(0, 0.1F);
    made.polygon.bits = id(made.polygon.bits, ~made.polygon.bits);
    return &made;
}

static tc_crowd_def *crowd_def(void) {
    static tc_crowd_def def;
    def = tc_crowd_def_default(below(8) < 7 ? below(8) : SIZE_MAX >> below(64));
    return definition(&def);
}

static tc_agent_def *agent_def(void) {
    static tc_agent_def def;
    def = tc_agent_def_default(real(0.4F, 1), real(1, 9), real(1, 20));
    def.link_speed = real(0, 3);
    def.filter = (uint8_t)(spoil(TC_ERROR_INVALID) ? TC_MAX_CROWD_FILTERS : below(2));
    def.priority = (uint8_t)below(2);
    return definition(&def);
}

static float surcharge(const tc_ground *where, void *context) {
    CHECK(context == the);
    return (float)where->tag;
}

static void line(tc_vec3 from, tc_vec3 to, uint32_t color, float width, void *context) {
    (void)from, (void)to, (void)color, (void)width;
    CHECK(context == the);
}

static tc_drawer *drawer(void) {
    static tc_drawer made;
    made = tc_drawer_default(spoil(TC_ERROR_NULL) ? NULL : line, the);
    return definition(&made);
}

static tc_status bake_call(void) {
    if (is_chosen()) return tc_bake(bake_def(), source(), BUFFER(scratch), BUFFER(output));
    if (is_chosen()) return tc_bake_guide(TILES, BUFFER(scratch), BUFFER(output));
    if (is_chosen()) return sized(tc_baker_bytes(bake_def(), below(4)));
    if (is_chosen()) {
        const span own = memory(the->spare);
        return tc_baker_create(bake_def(), own.data, own.bytes, OUT);
    }
    tc_baker *baker = the->baker;
    if (is_chosen()) return tc_baker_get_tiles(object(baker), box(), OUT, needed(the->other_out));
    if (is_chosen()) return tc_baker_start(object(baker), (tc_tile_coord){(int32_t)below(4), 1});
    if (is_chosen()) return tc_baker_step(object(baker), source(), BUDGET, OUT);

    if (is_chosen()) return sized(tc_streamer_open_bytes(TILES, streamer_def()));
    if (is_chosen()) {
        const span own = memory(the->spare);
        void *navmesh = needed(the->other_out);
        return tc_streamer_open(TILES, streamer_def(), own.data, own.bytes, OUT, navmesh);
    }
    if (is_chosen()) return tc_streamer_copy(STREAMER, object(the->streamers[below(2) == 0]));
    if (is_chosen()) {
        const tc_aabb focus = box();
        const size_t count = spoil(TC_ERROR_INVALID) ? 0 : 1;
        void *progress = optional(the->out);
        return tc_streamer_step(STREAMER, NAVMESH, source(), needed(&focus), count, BUDGET,
                                progress);
    }
    if (is_chosen()) {
        return tc_streamer_add_obstacle(STREAMER, volume(), optional(&the->obstacles[below(POOL)]));
    }
    if (is_chosen()) return tc_streamer_set_obstacle(STREAMER, OBSTACLE, volume());
    if (is_chosen()) return tc_streamer_remove_obstacle(STREAMER, OBSTACLE);
    if (is_chosen()) return tc_streamer_save(STREAMER, NAVMESH, BUFFER(output));
    return NO_SUCH_CALL;
}

static tc_status navmesh_call(void) {
    if (is_chosen()) return sized(tc_navmesh_open_bytes(TILES, navmesh_def()));
    if (is_chosen()) return sized(tc_navmesh_bytes(navmesh_def()));
    if (is_chosen()) return sized(tc_navmesh_scratch_bytes(NAVMESH));
    if (is_chosen()) {
        const span own = memory(the->spare);
        return tc_navmesh_open(TILES, navmesh_def(), own.data, own.bytes, OUT);
    }
    if (is_chosen()) {
        const span own = memory(the->spare);
        return tc_navmesh_create(bake_def(), navmesh_def(), own.data, own.bytes, OUT);
    }
    if (is_chosen()) return tc_navmesh_copy(NAVMESH, object(the->navmeshes[below(2) == 0]));
    if (is_chosen()) return tc_navmesh_get_info(NAVMESH, OUT);
    if (is_chosen()) return tc_navmesh_add_tile(NAVMESH, needed(the->tile.data), the->tile.bytes);
    if (is_chosen()) return tc_navmesh_remove_tile(NAVMESH, (tc_tile_coord){(int32_t)below(4), 1});
    if (is_chosen()) {
        const tc_aabb focus = box();
        return tc_navmesh_load_around(NAVMESH, needed(&focus), 1, below(32), the->out);
    }
    if (is_chosen()) {
        return tc_navmesh_update(NAVMESH, BUDGET, needed(scratch.data), scratch.bytes, the->out);
    }
    if (is_chosen()) return tc_navmesh_set_flags(NAVMESH, below(2) * TAG, below(4));
    if (is_chosen()) {
        tc_link_def def = tc_link_def_default(LINK + 1 + below(2), point(), point(), real(1, 3));
        def.is_two_way = below(2);
        return tc_navmesh_add_link(NAVMESH, definition(&def));
    }
    if (is_chosen()) return tc_navmesh_remove_link(NAVMESH, NUMBER);
    if (is_chosen()) return tc_navmesh_set_link_flags(NAVMESH, NUMBER, below(4));
    if (is_chosen()) {
        tc_link_def def = {.size = sizeof def};
        return tc_navmesh_get_link(NAVMESH, NUMBER, definition(&def));
    }
    if (is_chosen()) {
        tc_nav_filter_def def = tc_nav_filter_def_default();
        def.area_costs[0] = real(1, 9);
        def.link_costs[0] = real(1, 9);
        def.excluded = below(3);
        def.surcharge = below(2) ? surcharge : NULL;
        def.context = the;
        const span own = memory((span){the->filter, tc_nav_filter_bytes()});
        return tc_nav_filter_create(definition(&def), own.data, own.bytes, OUT);
    }
    return NO_SUCH_CALL;
}

static tc_status search_call(void) {
    void *found = &the->ground;
    if (is_chosen()) return tc_navmesh_nearest(NAVMESH, FILTER, point(), NULL, needed(found));
    if (is_chosen()) {
        const tc_vec3 reach = vec(1, real(1, 3), 1);
        return tc_navmesh_nearest(NAVMESH, FILTER, point(), optional(&reach), needed(found));
    }
    if (is_chosen()) {
        return tc_navmesh_random_point(NAVMESH, FILTER, NULL, 0, below(256), NULL, 0,
                                       needed(found));
    }
    if (is_chosen()) {
        const tc_polygon_id polygon = {id(the->ground.polygon.bits, ~the->ground.polygon.bits)};
        return tc_navmesh_get_ground(NAVMESH, polygon, OUT);
    }
    if (is_chosen()) {
        return tc_navmesh_raycast(NAVMESH, FILTER, needed(nav_point()), point(), OUT,
                                  optional(found));
    }
    if (is_chosen())
        return tc_navmesh_move_along(NAVMESH, FILTER, needed(nav_point()), point(), needed(found));
    if (is_chosen()) {
        const span work = memory(scratch);
        return tc_navmesh_nearest_wall(NAVMESH, FILTER, needed(nav_point()), real(1, 9), work.data,
                                       work.bytes, OUT);
    }
    if (is_chosen()) {
        const span work = memory(scratch);
        return tc_navmesh_random_point(NAVMESH, FILTER, optional(nav_point()), real(1, 9),
                                       below(256), work.data, work.bytes, OUT);
    }
    if (is_chosen()) {
        const span work = memory(scratch);
        return tc_navmesh_find_path(NAVMESH, FILTER, path_query(), work.data, work.bytes,
                                    needed(the->array), 1 + below(ARRAY), OUT);
    }
    if (is_chosen()) {
        const span work = memory(scratch);
        return tc_navmesh_find_waypoints(NAVMESH, FILTER, path_query(), work.data, work.bytes,
                                         needed(the->array), 1 + below(ARRAY), OUT);
    }
    if (is_chosen()) {
        const span own = memory((span){the->search, tc_search_bytes((size_t)below(256) * 8)});
        return tc_search_create(path_query(), own.data, own.bytes, OUT);
    }
    if (is_chosen()) {
        return tc_search_step(object(the->search), NAVMESH, FILTER, below(64), needed(the->array),
                              1 + below(ARRAY), OUT);
    }
    return NO_SUCH_CALL;
}

static tc_status corridor_call(void) {
    void *out = the->out;
    if (is_chosen()) {
        const span own = memory((span){the->corridor, tc_corridor_bytes(below(65))});
        return tc_corridor_create(point(), own.data, own.bytes, OUT);
    }
    if (is_chosen()) {
        const span work = memory(scratch);
        return tc_corridor_plan(CORRIDOR, NAVMESH, FILTER, path_query(), work.data, work.bytes,
                                optional(out));
    }
    if (is_chosen()) {
        return tc_corridor_follow(CORRIDOR, NAVMESH, FILTER, object(the->search), optional(out));
    }
    if (is_chosen()) return tc_corridor_get_info(CORRIDOR, NAVMESH, FILTER, OUT);
    if (is_chosen()) {
        return tc_corridor_get_corners(CORRIDOR, NAVMESH, FILTER, needed(the->array), ARRAY, OUT);
    }
    if (is_chosen())
        return tc_corridor_advance(CORRIDOR, NAVMESH, FILTER, real(1, 9), optional(out));
    if (is_chosen()) return tc_corridor_move_to(CORRIDOR, NAVMESH, FILTER, point(), optional(out));
    if (is_chosen()) {
        return tc_corridor_move_target(CORRIDOR, NAVMESH, FILTER, point(), optional(out));
    }
    if (is_chosen()) return tc_corridor_take_link(CORRIDOR, NAVMESH, FILTER, optional(out));
    if (is_chosen()) return tc_corridor_shorten(CORRIDOR, NAVMESH, FILTER);
    if (is_chosen()) {
        const span own = memory((span){the->follower, tc_follower_bytes(below(65))});
        return tc_follower_create(own.data, own.bytes, OUT);
    }
    if (is_chosen()) {
        const span work = memory(scratch);
        return tc_follower_steer(object(the->follower), NAVMESH, FILTER, path_query(), work.data,
                                 work.bytes, OUT);
    }
    return NO_SUCH_CALL;
}

static tc_status crowd_call(void) {
    if (is_chosen()) return sized(tc_crowd_bytes(NAVMESH, crowd_def()));
    if (is_chosen()) {
        const span own = memory(the->spare);
        return tc_crowd_create(NAVMESH, crowd_def(), own.data, own.bytes, OUT);
    }
    if (is_chosen()) return tc_crowd_copy(CROWD, object(the->crowds[below(2) == 0]));
    if (is_chosen()) {
        const tc_nav_filter *filters[] = {NULL, FILTER};
        return tc_crowd_step(CROWD, NAVMESH, needed(filters), 2, real(0.02F, 0.5F), BUDGET);
    }
    if (is_chosen()) return tc_crowd_step(CROWD, NAVMESH, NULL, 0, real(0.02F, 0.5F), BUDGET);
    if (is_chosen()) {
        return tc_crowd_add_agent(CROWD, agent_def(), point(), needed(&the->agents[below(POOL)]));
    }
    if (is_chosen()) return tc_crowd_remove_agent(CROWD, AGENT(0));
    if (is_chosen()) return tc_crowd_set_agent(CROWD, AGENT(0), agent_def());
    if (is_chosen()) return tc_crowd_send_to(CROWD, AGENT(0), point());
    if (is_chosen()) return tc_crowd_chase(CROWD, AGENT(0), AGENT(1));
    if (is_chosen()) return tc_crowd_drive(CROWD, AGENT(0), offset());
    if (is_chosen()) return tc_crowd_stop(CROWD, AGENT(0));
    if (is_chosen()) return tc_crowd_place(CROWD, AGENT(0), point(), offset());
    if (is_chosen()) return tc_crowd_teleport(CROWD, AGENT(0), point());
    if (is_chosen()) return tc_crowd_replan(CROWD, AGENT(0));
    if (is_chosen()) return tc_crowd_finish_link(CROWD, AGENT(0));
    if (is_chosen()) return tc_crowd_get_agent(CROWD, AGENT(0), OUT);
    if (is_chosen()) return tc_crowd_get_agents(CROWD, needed(the->array), ARRAY - below(8), OUT);
    if (is_chosen()) return tc_crowd_get_events(CROWD, needed(the->array), ARRAY - below(8), OUT);
    return NO_SUCH_CALL;
}

static tc_status draw_call(void) {
    if (is_chosen()) return tc_draw_mesh(drawer(), object(the->mesh));
    if (is_chosen()) return tc_draw_scene(drawer(), object(the->scenes[0]));
    if (is_chosen()) return tc_draw_navmesh(drawer(), NAVMESH);
    if (is_chosen()) return tc_draw_obstacles(drawer(), STREAMER);
    if (is_chosen()) return tc_draw_corridor(drawer(), NAVMESH, CORRIDOR);
    if (is_chosen()) return tc_draw_crowd(drawer(), CROWD);
    if (is_chosen()) {
        const tc_vec3 points[] = {point(), point()};
        return tc_draw_path(drawer(), NAVMESH, needed(points), 2);
    }
    return NO_SUCH_CALL;
}

tc_status nav_call(void) {
    tc_status (*const groups[])(void) = {bake_call,     navmesh_call, search_call,
                                         corridor_call, crowd_call,   draw_call};
    tc_status status = NO_SUCH_CALL;
    for (size_t group = 0; group < COUNT(groups) && status == NO_SUCH_CALL; group++) {
        status = groups[group]();
    }
    return status;
}
