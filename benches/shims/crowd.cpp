// Runs DetourCrowd on an exported tile set, with the settings of RecastDemo's crowd tool.

#include <DetourCommon.h>
#include <DetourCrowd.h>

#include <cstddef>

bool load_tile_set(dtNavMesh& navmesh, const unsigned char* bytes, size_t size);

struct DetourCrowd {
    dtNavMesh navmesh;
    dtCrowd crowd;
    dtCrowdAgentParams agent;
};

struct AgentSettings {
    float radius, height, speed, acceleration;
    // How far an agent looks for neighbours and walls, in radii. The demo's is 12.
    float query_radii;
};

// Returns null if Detour refuses the tile set.
extern "C" DetourCrowd* crowd_new(const unsigned char* bytes, size_t size, int agents, const AgentSettings* settings) {
    auto* self = new DetourCrowd{};
    if (!load_tile_set(self->navmesh, bytes, size) || !self->crowd.init(agents, settings->radius, &self->navmesh)) {
        delete self;
        return nullptr;
    }
    // The demo's highest quality of avoidance, which is its default.
    dtObstacleAvoidanceParams avoidance = *self->crowd.getObstacleAvoidanceParams(0);
    avoidance.velBias = 0.5f;
    avoidance.adaptiveDivs = 7;
    avoidance.adaptiveRings = 3;
    avoidance.adaptiveDepth = 3;
    self->crowd.setObstacleAvoidanceParams(0, &avoidance);

    dtCrowdAgentParams& agent = self->agent;
    agent.radius = settings->radius;
    agent.height = settings->height;
    agent.maxSpeed = settings->speed;
    agent.maxAcceleration = settings->acceleration;
    agent.collisionQueryRange = settings->query_radii * settings->radius;
    agent.pathOptimizationRange = 30.0f * settings->radius;
    agent.updateFlags =
        DT_CROWD_ANTICIPATE_TURNS | DT_CROWD_OPTIMIZE_VIS | DT_CROWD_OPTIMIZE_TOPO | DT_CROWD_OBSTACLE_AVOIDANCE;
    return self;
}

extern "C" void crowd_free(DetourCrowd* self) { delete self; }

// Agents are numbered in the order in which they are added. One whose goal is null is idle.
extern "C" void crowd_add(DetourCrowd* self, const float* start, const float* goal) {
    dtCrowd& crowd = self->crowd;
    const int agent = crowd.addAgent(start, &self->agent);
    if (goal == nullptr) return;
    dtPolyRef polygon = 0;
    float nearest[3] = {};
    crowd.getNavMeshQuery()->findNearestPoly(goal, crowd.getQueryHalfExtents(), crowd.getFilter(0), &polygon, nearest);
    crowd.requestMoveTarget(agent, polygon, nearest);
}

extern "C" void crowd_remove(DetourCrowd* self, int agent) { self->crowd.removeAgent(agent); }

extern "C" void crowd_step(DetourCrowd* self, float seconds) { self->crowd.update(seconds, nullptr); }

extern "C" void crowd_position(DetourCrowd* self, int agent, float* position) {
    if (const dtCrowdAgent* found = self->crowd.getAgent(agent)) dtVcopy(position, found->npos);
}
