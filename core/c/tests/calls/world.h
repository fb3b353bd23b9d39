// The objects that the calls work on. All of it is in memory from `take`.

#ifndef TRAILCAST_WORLD_H
#define TRAILCAST_WORLD_H

#include "arguments.h"

enum { POOL = 4, ARRAY = 8, TAG = 3, LINK = 1 };

typedef struct world {
    tc_mesh *yard, *mesh;
    tc_hull *hull;
    // Each is the other's snapshot.
    tc_scene *scenes[2];
    tc_navmesh *navmeshes[2];
    tc_streamer *streamers[2];
    tc_crowd *crowds[2];
    tc_mover *movers[2];
    tc_baker *baker;
    tc_nav_filter *filter;
    tc_search *search;
    tc_corridor *corridor;
    tc_follower *follower;
    tc_buffer tiles;
    span tile;

    // The first of each names something, and `stale` names what has been removed.
    tc_shape_id shapes[POOL], stale_shape;
    tc_mesh_id meshes[POOL], stale_mesh;
    tc_hull_id hulls[POOL], stale_hull;
    tc_obstacle_id obstacles[POOL], stale_obstacle;
    tc_agent_id agents[POOL], stale_agent;
    // The last answers, which later calls take.
    tc_hit hit;
    tc_nav_point ground;
    tc_hits hits;

    // For objects that are made and never used.
    span spare;
    // For any output.
    void *out, *other_out, *array;
} world;

extern world *the;
// These may change in a call that is refused.
extern span scratch, output;

void make_world(void);

tc_status scene_call(void);
tc_status nav_call(void);

#endif
