// Baking, navmeshes, paths, corridors and crowds in the yard.

#include <math.h>
#include <string.h>

#include "check.h"

enum { MAX_POINTS = 32, WATER = 3, DOOR = 77, LADDER = 5 };

static const tc_vec3 WEST = {2, 0, 2};
static const tc_vec3 EAST = {18, 0, 2};
static const tc_aabb YARD = {{0, 0, 0}, {20, 3, 20}};
// The gap between the wall's end and the yard's edge.
static const tc_aabb GAP = {{9, -1, 13}, {11, 2, 21}};

static tc_source yard(void) {
    const tc_mesh_def def = yard_def();
    return tc_source_default(new_mesh(&def), NULL);
}

static tc_navmesh *bake_and_open(tc_source source) {
    const tc_buffer tiles = bake(&source);
    return open_navmesh(tiles.data, tiles.used);
}

static tc_path across(const tc_navmesh *navmesh, const tc_nav_filter *filter) {
    const tc_path_query query = tc_path_query_default(WEST, EAST);
    const size_t bytes = tc_navmesh_scratch_bytes(navmesh);
    tc_vec3 points[MAX_POINTS];
    tc_path path;
    OK(tc_navmesh_find_path(navmesh, filter, &query, take(bytes), bytes, points, MAX_POINTS,
                            &path));
    return path;
}

// A string pulled round the wall's end is 28.84 long, and the agent's radius adds to that.
static bool goes_round(tc_path path) {
    return path.status == TC_PATH_COMPLETE && path.length > 29.3F && path.length < 31;
}

static float flat_distance(tc_vec3 from, tc_vec3 to) {
    return hypotf(from.x - to.x, from.z - to.z);
}

static void every_way_of_baking_gives_the_same_path(void) {
    const tc_source source = yard();
    const tc_buffer tiles = bake(&source);
    const tc_path path = across(open_navmesh(tiles.data, tiles.used), NULL);
    CHECK(goes_round(path));

    tc_buffer scratch = growing();
    tc_buffer guided = growing();
    OK(tc_bake_guide(tiles.data, tiles.used, &scratch, &guided));
    CHECK(guided.used > tiles.used);
    CHECK(goes_round(across(open_navmesh(guided.data, guided.used), NULL)));

    const tc_bake_def def = settings();
    size_t bytes = tc_baker_bytes(&def, 1);
    tc_baker *baker = NULL;
    OK(tc_baker_create(&def, take(bytes), bytes, &baker));
    tc_navmesh_def room = tc_navmesh_def_default();
    room.max_tiles = 64;
    room.tile_bytes = 65536;
    bytes = tc_navmesh_bytes(&room);
    tc_navmesh *navmesh = NULL;
    OK(tc_navmesh_create(&def, &room, take(bytes), bytes, &navmesh));
    tc_tile_coord first;
    tc_tile_coord last;
    OK(tc_baker_get_tiles(baker, YARD, &first, &last));
    for (tc_tile_coord tile = first; tile.z <= last.z; tile.z++) {
        for (tile.x = first.x; tile.x <= last.x; tile.x++) {
            OK(tc_baker_start(baker, tile));
            tc_bake_step step = {0};
            while (!step.tile) {
                OK(tc_baker_step(baker, &source, 1000, &step));
            }
            OK(tc_navmesh_add_tile(navmesh, step.tile, step.tile_bytes));
        }
    }
    bytes = tc_navmesh_scratch_bytes(navmesh);
    bool is_done = false;
    OK(tc_navmesh_update(navmesh, UINT32_MAX, take(bytes), bytes, &is_done));
    CHECK(is_done && across(navmesh, NULL).length == path.length);
    OK(tc_navmesh_remove_tile(navmesh, (tc_tile_coord){0, 0}));
    CHECK(across(navmesh, NULL).status == TC_PATH_TILE_NOT_LOADED);
}

static void stored_tiles_load_on_demand(void) {
    const tc_source source = yard();
    const tc_buffer tiles = bake(&source);
    tc_navmesh_def def = tc_navmesh_def_small();
    def.loads_all = false;
    const size_t bytes = tc_navmesh_open_bytes(tiles.data, tiles.used, &def);
    tc_navmesh *navmesh = NULL;
    OK(tc_navmesh_open(tiles.data, tiles.used, &def, take(bytes), bytes, &navmesh));
    bool is_done = true;
    OK(tc_navmesh_load_around(navmesh, &YARD, 1, 3, &is_done));
    tc_navmesh_info info;
    OK(tc_navmesh_get_info(navmesh, &info));
    CHECK(!is_done && info.tiles.used == 3 && info.agent_radius == 0.4F);
    OK(tc_navmesh_load_around(navmesh, &YARD, 1, 99, NULL));
    CHECK(goes_round(across(navmesh, NULL)));
}

static void a_scene_bakes_with_its_planes(void) {
    tc_scene *scene = new_scene(2, 0);
    add_shape(scene, TC_PLANE, vec(0, 0, 0), 0);
    tc_shape_def wall = tc_shape_def_default(TC_BOX);
    wall.half_extents = vec(0.01F, 3, 19);
    wall.transform = tc_transform_at(vec(10, 0, -5));
    OK(tc_scene_add_shape(scene, &wall, NULL));
    const tc_source source = tc_source_default(NULL, scene);
    const tc_aabb bounds = {{0, -1, 0}, {20, 5, 20}};
    tc_bake_def def = settings();
    def.bounds = &bounds;
    tc_buffer scratch = growing();
    tc_buffer tiles = growing();
    OK(tc_bake(&def, &source, &scratch, &tiles));
    CHECK(goes_round(across(open_navmesh(tiles.data, tiles.used), NULL)));
}

static void a_shape_that_is_not_baked_does_not_widen_the_bake(void) {
    const tc_mesh_def def = yard_def();
    tc_scene *scene = new_scene(2, 4096);
    tc_shape_def level = tc_shape_def_default(TC_MESH);
    OK(tc_scene_add_mesh(scene, new_mesh(&def), &level.mesh));
    OK(tc_scene_add_shape(scene, &level, NULL));
    tc_shape_def bullet = tc_shape_def_default(TC_SPHERE);
    bullet.transform = tc_transform_at(vec(3000, 0, 3000));
    bullet.is_dynamic = true;
    OK(tc_scene_add_shape(scene, &bullet, NULL));
    CHECK(goes_round(across(bake_and_open(tc_source_default(NULL, scene)), NULL)));
}

static void a_bake_that_runs_out_of_scratch_leaves_no_tiles(void) {
    const tc_source source = yard();
    const tc_bake_def def = settings();
    tc_buffer tiles = bake(&source);
    tc_buffer scratch = {.data = take(4096), .capacity = 4096};
    CHECK(tc_bake(&def, &source, &scratch, &tiles) == TC_ERROR_FULL && tiles.used == 0);
}

static void a_guide_with_short_scratch_leaves_the_old_tiles(void) {
    const tc_source source = yard();
    const tc_buffer tiles = bake(&source);
    tc_buffer guided = bake(&source);
    tc_buffer scratch = {.data = take(64), .capacity = 64};
    CHECK(tc_bake_guide(tiles.data, tiles.used, &scratch, &guided) == TC_ERROR_FULL);
    CHECK(guided.used == tiles.used && memcmp(guided.data, tiles.data, tiles.used) == 0);
}

static void a_damaged_tile_leaves_no_half_written_object(void) {
    const tc_source source = yard();
    const tc_buffer tiles = bake(&source);
    const tc_buffer damaged = bake(&source);
    ((unsigned char *)damaged.data)[damaged.used - 8] ^= 1U;
    tc_navmesh_info info;

    const tc_navmesh_def def = tc_navmesh_def_default();
    size_t bytes = tc_navmesh_open_bytes(tiles.data, tiles.used, &def);
    tc_navmesh *navmesh = open_navmesh(tiles.data, tiles.used);
    CHECK(tc_navmesh_open(damaged.data, damaged.used, &def, navmesh, bytes, &navmesh) ==
          TC_ERROR_DAMAGED);
    CHECK(tc_navmesh_get_info(navmesh, &info) == TC_ERROR_NOT_AN_OBJECT);

    const tc_streamer_def live = tc_streamer_def_default();
    bytes = tc_streamer_open_bytes(tiles.data, tiles.used, &live);
    void *memory = take(bytes);
    tc_streamer *streamer = NULL;
    OK(tc_streamer_open(tiles.data, tiles.used, &live, memory, bytes, &streamer, &navmesh));
    CHECK(tc_streamer_open(damaged.data, damaged.used, &live, memory, bytes, &streamer, &navmesh) ==
          TC_ERROR_DAMAGED);
    CHECK(tc_navmesh_get_info(navmesh, &info) == TC_ERROR_NOT_AN_OBJECT);
    tc_buffer saved = growing();
    CHECK(tc_streamer_save(streamer, open_navmesh(tiles.data, tiles.used), &saved) ==
          TC_ERROR_NOT_AN_OBJECT);
}

static float fear_of_doors(const tc_ground *ground, void *context) {
    return ground->tag == DOOR ? *(const float *)context : 0;
}

static void areas_doors_and_links_steer_paths(void) {
    tc_volume ford = tc_volume_default(TC_VOLUME_BOX);
    ford.bounds = GAP;
    ford.area = WATER;
    ford.tag = DOOR;
    tc_source source = yard();
    source.volumes = &ford;
    source.volume_count = 1;
    const tc_buffer tiles = bake(&source);
    tc_navmesh *navmesh = open_navmesh(tiles.data, tiles.used);
    tc_navmesh *snapshot = open_navmesh(tiles.data, tiles.used);

    tc_nav_filter_def def = tc_nav_filter_def_default();
    def.area_costs[WATER] = 11;
    const tc_path wet = across(navmesh, new_filter(&def));
    CHECK(wet.status == TC_PATH_COMPLETE && wet.cost > wet.length + 20);
    float fear = INFINITY;
    def.surcharge = fear_of_doors;
    def.context = &fear;
    CHECK(across(navmesh, new_filter(&def)).status == TC_PATH_UNREACHABLE);
    OK(tc_navmesh_set_flags(navmesh, DOOR, 0));
    CHECK(across(navmesh, NULL).status == TC_PATH_UNREACHABLE);

    tc_link_def link = tc_link_def_default(LADDER, vec(9, 0, 2), vec(11, 0, 2), 0.5F);
    OK(tc_navmesh_add_link(navmesh, &link));
    const tc_path_query query = tc_path_query_default(WEST, EAST);
    const size_t bytes = tc_navmesh_scratch_bytes(navmesh);
    tc_waypoint *points = take(4 * sizeof *points);
    tc_path path;
    OK(tc_navmesh_find_waypoints(navmesh, NULL, &query, take(bytes), bytes, points, 4, &path));
    CHECK(path.status == TC_PATH_COMPLETE && path.count == 4 && fabsf(path.length - 16) < 0.01F);
    CHECK(points[1].kind == TC_WAYPOINT_LINK_START && points[1].link == LADDER);
    CHECK(points[2].kind == TC_WAYPOINT_LINK_END && points[3].kind == TC_WAYPOINT_END);
    tc_ground ground;
    OK(tc_navmesh_get_ground(navmesh, points[1].polygon, &ground));
    CHECK(ground.is_link && ground.tag == LADDER);
    OK(tc_navmesh_find_waypoints(navmesh, NULL, &query, take(bytes), bytes, points, 2, &path));
    CHECK(path.status == TC_PATH_OUTPUT_FULL && path.count == 2 && path.needed == 4);

    tc_corridor *corridor = new_corridor(WEST);
    OK(tc_corridor_plan(corridor, navmesh, NULL, &query, take(bytes), bytes, NULL));
    tc_waypoint_kind stop = 0;
    OK(tc_corridor_advance(corridor, navmesh, NULL, 99, &stop));
    tc_nav_point landing;
    OK(tc_corridor_take_link(corridor, navmesh, NULL, &landing));
    CHECK(stop == TC_WAYPOINT_LINK_START && is_near(landing.position.x, 11));

    OK(tc_navmesh_set_link_flags(navmesh, LADDER, 0));
    OK(tc_navmesh_get_link(navmesh, LADDER, &link));
    CHECK(link.flags == 0 && across(navmesh, NULL).status == TC_PATH_UNREACHABLE);
    OK(tc_navmesh_remove_link(navmesh, LADDER));
    OK(tc_navmesh_copy(navmesh, snapshot));
    CHECK(goes_round(across(navmesh, NULL)));
}

static void the_surface_ends_a_radius_from_the_wall(void) {
    const tc_navmesh *navmesh = bake_and_open(yard());
    tc_nav_point start;
    OK(tc_navmesh_nearest(navmesh, NULL, vec(8, 0.3F, 7), NULL, &start));
    CHECK(start.polygon.bits != 0 && flat_distance(start.position, vec(8, 0, 7)) == 0);
    tc_wall wall;
    tc_nav_point point;
    OK(tc_navmesh_raycast(navmesh, NULL, &start, vec(18, 0, 7), &wall, &point));
    CHECK(wall.found && wall.distance > 1.3F && wall.distance < 1.61F && wall.normal.x < -0.99F);
    const size_t bytes = tc_navmesh_scratch_bytes(navmesh);
    tc_wall nearest;
    OK(tc_navmesh_nearest_wall(navmesh, NULL, &start, 5, take(bytes), bytes, &nearest));
    CHECK(fabsf(nearest.distance - wall.distance) < 0.01F);
    OK(tc_navmesh_move_along(navmesh, NULL, &start, vec(11, 0, 8), &point));
    CHECK(flat_distance(point.position, vec(wall.position.x, 0, 8)) < 0.05F);

    OK(tc_navmesh_nearest(navmesh, NULL, vec(30, 0, 7), &(tc_vec3){1, 1, 1}, &point));
    CHECK(point.polygon.bits == 0);
    OK(tc_navmesh_random_point(navmesh, NULL, NULL, 0, 1, NULL, 0, &point));
    CHECK(point.polygon.bits != 0);
    OK(tc_navmesh_random_point(navmesh, NULL, &start, 3, 1, take(bytes), bytes, &point));
    CHECK(point.position.x < 10 && flat_distance(point.position, start.position) <= 3);
}

static void settle(tc_streamer *streamer, tc_navmesh *navmesh, const tc_source *source) {
    tc_streamer_progress progress = {0};
    for (int steps = 0; !progress.is_settled; steps++) {
        CHECK(steps < 1000);
        OK(tc_streamer_step(streamer, navmesh, source, &YARD, 1, 20000, &progress));
    }
}

static void obstacles_come_and_go_and_are_saved(void) {
    const tc_source source = yard();
    const tc_buffer tiles = bake(&source);
    tc_navmesh *navmesh = NULL;
    tc_streamer *streamer = open_streamer(&tiles, &navmesh);
    const tc_vec3 outline[] = {{9, 0, 13}, {9, 0, 21}, {11, 0, 21}, {11, 0, 13}};
    tc_volume volume = tc_volume_default(TC_VOLUME_PRISM);
    volume.outline = outline;
    volume.corners = 4;
    volume.bottom = -1;
    volume.top = 2;
    tc_obstacle_id id;
    OK(tc_streamer_add_obstacle(streamer, &volume, &id));
    settle(streamer, navmesh, &source);
    CHECK(across(navmesh, NULL).status == TC_PATH_UNREACHABLE);
    tc_buffer saved = growing();
    OK(tc_streamer_save(streamer, navmesh, &saved));

    volume = tc_volume_default(TC_VOLUME_CYLINDER);
    volume.base = vec(3, -1, 17);
    volume.radius = 1;
    volume.height = 3;
    OK(tc_streamer_set_obstacle(streamer, id, &volume));
    settle(streamer, navmesh, &source);
    CHECK(goes_round(across(navmesh, NULL)));
    tc_navmesh *other = NULL;
    tc_streamer *copy = open_streamer(&tiles, &other);
    OK(tc_streamer_copy(copy, streamer));
    OK(tc_streamer_remove_obstacle(copy, id));

    streamer = open_streamer(&saved, &navmesh);
    CHECK(across(navmesh, NULL).status == TC_PATH_UNREACHABLE);
    OK(tc_streamer_remove_obstacle(streamer, id));
    settle(streamer, navmesh, &source);
    CHECK(goes_round(across(navmesh, NULL)));
}

static void stored_tiles_load_beside_ground_that_the_set_lacks(void) {
    const tc_source before = yard();
    const tc_buffer tiles = bake(&before);
    tc_navmesh *navmesh = NULL;
    tc_streamer *streamer = open_streamer(&tiles, &navmesh);
    tc_scene *scene = new_scene(1, 0);
    add_shape(scene, TC_PLANE, vec(0, 0, 0), 0);
    const tc_source after = tc_source_default(NULL, scene);
    OK(tc_streamer_step(streamer, navmesh, &after, &YARD, 1, 1, NULL));
    const tc_aabb beyond = {{-5, 0, -5}, {5, 3, 5}};
    bool is_done = false;
    OK(tc_navmesh_load_around(navmesh, &beyond, 1, 99, &is_done));
    CHECK(is_done);
}

static void a_corridor_follows_a_search_in_steps(void) {
    const tc_navmesh *navmesh = bake_and_open(yard());
    const tc_path_query query = tc_path_query_default(WEST, EAST);
    tc_search *search = new_search(navmesh, &query);
    tc_waypoint points[MAX_POINTS];
    tc_path path = {0};
    int steps = 0;
    for (; path.status == TC_PATH_NONE; steps++) {
        OK(tc_search_step(search, navmesh, NULL, 2, points, MAX_POINTS, &path));
    }
    CHECK(steps > 1 && goes_round(path));

    tc_corridor *corridor = new_corridor(WEST);
    tc_path_status status = TC_PATH_NONE;
    OK(tc_corridor_follow(corridor, navmesh, NULL, search, &status));
    tc_waypoint corner;
    size_t count = 0;
    OK(tc_corridor_get_corners(corridor, navmesh, NULL, &corner, 1, &count));
    CHECK(status == TC_PATH_COMPLETE && count == 1);
    CHECK(flat_distance(corner.position, points[1].position) == 0);
    OK(tc_corridor_move_to(corridor, navmesh, NULL, vec(3, 0, 2), NULL));
    OK(tc_corridor_move_target(corridor, navmesh, NULL, vec(17, 0, 2), NULL));
    OK(tc_corridor_shorten(corridor, navmesh, NULL));
    OK(tc_corridor_advance(corridor, navmesh, NULL, 99, NULL));
    tc_corridor_info info;
    OK(tc_corridor_get_info(corridor, navmesh, NULL, &info));
    CHECK(info.has_arrived && !info.needs_route && is_near(info.position.position.x, 17));
}

static void a_follower_steers_a_body_to_its_target(void) {
    const tc_navmesh *navmesh = bake_and_open(yard());
    const size_t bytes = tc_navmesh_scratch_bytes(navmesh);
    void *scratch = take(bytes);
    tc_follower *follower = new_follower();
    tc_path_query query = tc_path_query_default(WEST, EAST);
    tc_heading heading = {.status = TC_AGENT_MOVING};
    for (int steps = 0; heading.status != TC_AGENT_ARRIVED; steps++) {
        CHECK(steps < 400);
        OK(tc_follower_steer(follower, navmesh, NULL, &query, scratch, bytes, &heading));
        query.from.x += heading.direction.x * fminf(heading.distance, 0.1F);
        query.from.z += heading.direction.z * fminf(heading.distance, 0.1F);
    }
    CHECK(flat_distance(query.from, EAST) < 0.4F);
}

// Steps for so many seconds, and counts the events of a kind.
static int run(tc_crowd *crowd, const tc_navmesh *navmesh, int seconds, tc_event_kind kind) {
    tc_nav_filter_def def = tc_nav_filter_def_default();
    def.link_costs[TC_LINK_CUSTOM] = INFINITY;
    const tc_nav_filter *filters[] = {NULL, new_filter(&def)};
    int seen = 0;
    for (int frame = 0; frame < 30 * seconds; frame++) {
        OK(tc_crowd_step(crowd, navmesh, filters, COUNT(filters), 1.0F / 30, 500));
        tc_event events[6];
        size_t count = 0;
        OK(tc_crowd_get_events(crowd, events, COUNT(events), &count));
        for (size_t index = 0; index < count; index++) {
            seen += events[index].kind == kind;
        }
    }
    return seen;
}

static tc_agent state_of(const tc_crowd *crowd, tc_agent_id id) {
    tc_agent agent;
    OK(tc_crowd_get_agent(crowd, id, &agent));
    return agent;
}

static void a_crowd_obeys_its_orders(void) {
    tc_navmesh *navmesh = bake_and_open(yard());
    const tc_link_def link = tc_link_def_default(LADDER, vec(9, 0, 2), vec(11, 0, 2), 0.5F);
    OK(tc_navmesh_add_link(navmesh, &link));
    tc_crowd *crowd = new_crowd(navmesh, 2);
    tc_crowd *snapshot = new_crowd(navmesh, 2);
    tc_agent_def def = tc_agent_def_default(0.4F, 4, 20);
    def.link_speed = 0;
    tc_agent_id climber;
    OK(tc_crowd_add_agent(crowd, &def, WEST, &climber));
    OK(tc_crowd_send_to(crowd, climber, EAST));
    OK(tc_crowd_copy(snapshot, crowd));
    CHECK(run(crowd, navmesh, 5, TC_EVENT_LINK_STARTED) == 1);
    CHECK(state_of(crowd, climber).status == TC_AGENT_ON_LINK);
    OK(tc_crowd_finish_link(crowd, climber));
    CHECK(run(crowd, navmesh, 5, TC_EVENT_ARRIVED) == 1);

    OK(tc_crowd_copy(crowd, snapshot));
    def.filter = 1;
    OK(tc_crowd_set_agent(crowd, climber, &def));
    OK(tc_crowd_replan(crowd, climber));
    tc_agent_id dog;
    OK(tc_crowd_add_agent(crowd, &def, vec(2, 0, 5), &dog));
    OK(tc_crowd_chase(crowd, dog, climber));
    CHECK(run(crowd, navmesh, 15, TC_EVENT_LINK_STARTED) == 0);
    CHECK(flat_distance(state_of(crowd, dog).position, EAST) < 2);

    OK(tc_crowd_place(crowd, climber, vec(15, 0, 15), vec(0, 0, 0)));
    OK(tc_crowd_teleport(crowd, dog, WEST));
    OK(tc_crowd_drive(crowd, dog, vec(0, 0, 2)));
    run(crowd, navmesh, 2, TC_EVENT_ARRIVED);
    CHECK(flat_distance(state_of(crowd, dog).position, vec(2, 0, 6)) < 0.3F);
    CHECK(flat_distance(state_of(crowd, climber).position, vec(15, 0, 15)) == 0);
    OK(tc_crowd_stop(crowd, dog));
    OK(tc_crowd_remove_agent(crowd, climber));
    run(crowd, navmesh, 2, TC_EVENT_ARRIVED);
    tc_agent left;
    size_t count = 0;
    OK(tc_crowd_get_agents(crowd, &left, 1, &count));
    CHECK(count == 1 && left.id.bits == dog.bits && left.status == TC_AGENT_ARRIVED);
}

int main(void) {
    every_way_of_baking_gives_the_same_path();
    stored_tiles_load_on_demand();
    a_scene_bakes_with_its_planes();
    a_shape_that_is_not_baked_does_not_widen_the_bake();
    a_bake_that_runs_out_of_scratch_leaves_no_tiles();
    a_guide_with_short_scratch_leaves_the_old_tiles();
    a_damaged_tile_leaves_no_half_written_object();
    areas_doors_and_links_steer_paths();
    the_surface_ends_a_radius_from_the_wall();
    obstacles_come_and_go_and_are_saved();
    stored_tiles_load_beside_ground_that_the_set_lacks();
    a_corridor_follows_a_search_in_steps();
    a_follower_steers_a_body_to_its_target();
    a_crowd_obeys_its_orders();
    free_all();
    return 0;
}
