// PhysX's queries on one mesh, and on a scene of solids. A miss is a distance of -1.

#include <PxPhysicsAPI.h>
#include <foundation/PxFPU.h>

#include <algorithm>
#include <cstdint>

using namespace physx;

// Mirrors `PhysxSolid` in peers/physx.rs.
struct Solid {
    enum Kind : uint32_t { kSphere, kCapsule, kBox } kind;
    PxVec3 size;
    PxTransform pose;
};

namespace {

// A batch of queries shares one PxSIMDGuard, which is faster than a guard in each query.
const PxGeometryQueryFlags kUnguarded;
const PxHitFlags kFullHit = PxHitFlag::ePOSITION | PxHitFlag::eNORMAL | PxHitFlag::eFACE_INDEX;
const PxTransform kOrigin(PxIdentity);
constexpr PxU32 kMaxTouches = 32, kTouching = 1;

PxPhysics& physics() {
    static PxDefaultAllocator allocator;
    static PxDefaultErrorCallback errors;
    static PxPhysics* physics =
        PxCreatePhysics(PX_PHYSICS_VERSION, *PxCreateFoundation(PX_PHYSICS_VERSION, allocator, errors), PxTolerancesScale());
    return *physics;
}

PxGeometryHolder geometry_of(const Solid& solid) {
    if (solid.kind == Solid::kSphere) return PxSphereGeometry(solid.size.x);
    if (solid.kind == Solid::kCapsule) return PxCapsuleGeometry(solid.size.x, solid.size.y);
    return PxBoxGeometry(solid.size);
}

// PhysX's capsules lie along x.
PxTransform pose_of(const Solid& solid) {
    if (solid.kind != Solid::kCapsule) return solid.pose;
    return {solid.pose.p, solid.pose.q * PxQuat(0.0f, 0.0f, PxInvSqrt2, PxInvSqrt2)};
}

PxTriangleMeshGeometry two_sided(PxTriangleMesh* mesh) { return {mesh, PxMeshScale(), PxMeshGeometryFlag::eDOUBLE_SIDED}; }

struct HalfTouch : PxQueryFilterCallback {
    PxQueryHitType::Enum preFilter(const PxFilterData&, const PxShape* shape, const PxRigidActor*, PxHitFlags&) override {
        return reinterpret_cast<uintptr_t>(shape->userData) == kTouching ? PxQueryHitType::eTOUCH : PxQueryHitType::eBLOCK;
    }
    PxQueryHitType::Enum postFilter(const PxFilterData&, const PxQueryHit&, const PxShape*, const PxRigidActor*) override {
        return PxQueryHitType::eNONE;
    }
};

}  // namespace

extern "C" {

// PhysX wants denormal numbers flushed to zero, and some overlaps take twice as long without that.
PxSIMDGuard* physx_guard_new() { return new PxSIMDGuard; }

void physx_guard_free(PxSIMDGuard* guard) { delete guard; }

PxTriangleMesh* physx_mesh_new(const float* vertices, uint32_t vertex_count, const uint32_t* indices, uint32_t triangles) {
    PxTriangleMeshDesc source;
    source.points.data = vertices;
    source.points.count = vertex_count;
    source.points.stride = 3 * sizeof(float);
    source.triangles.data = indices;
    source.triangles.count = triangles;
    source.triangles.stride = 3 * sizeof(uint32_t);
    PxCookingParams params(physics().getTolerancesScale());
    params.midphaseDesc.setToDefault(PxMeshMidPhase::eBVH34);
    params.midphaseDesc.mBVH34Desc.buildStrategy = PxBVH34BuildStrategy::eSAH;
    // Only contact generation needs active edges.
    params.meshPreprocessParams |= PxMeshPreprocessingFlag::eDISABLE_ACTIVE_EDGES_PRECOMPUTE;
    return PxCreateTriangleMesh(params, source, physics().getPhysicsInsertionCallback());
}

void physx_mesh_free(PxTriangleMesh* mesh) { mesh->release(); }

float physx_mesh_ray(PxTriangleMesh* mesh, const PxVec3* ray, float range, bool any) {
    PxGeomRaycastHit hit;
    const PxHitFlags flags = any ? PxHitFlags(PxHitFlag::eMESH_ANY) : kFullHit | PxHitFlag::eUV;
    const bool hits =
        PxGeometryQuery::raycast(ray[0], ray[1], two_sided(mesh), kOrigin, range, flags, 1, &hit, sizeof hit, kUnguarded);
    return hits ? hit.distance : -1.0f;
}

float physx_mesh_sweep(PxTriangleMesh* mesh, const Solid* solid, const PxVec3* direction, float range) {
    PxGeomSweepHit hit;
    const bool hits = PxGeometryQuery::sweep(*direction, range, geometry_of(*solid).any(), pose_of(*solid), two_sided(mesh),
                                             kOrigin, hit, kFullHit | PxHitFlag::eMESH_BOTH_SIDES, 0.0f, kUnguarded);
    return hits ? hit.distance : -1.0f;
}

bool physx_mesh_overlaps(PxTriangleMesh* mesh, const Solid* solid) {
    return PxGeometryQuery::overlap(geometry_of(*solid).any(), pose_of(*solid), two_sided(mesh), kOrigin, kUnguarded);
}

// The first `dynamic_count` solids are dynamic. Under `HalfTouch`, those with even indices touch.
PxScene* physx_scene_new(const Solid* solids, uint32_t count, uint32_t dynamic_count) {
    PxSceneDesc settings(physics().getTolerancesScale());
    static PxCpuDispatcher* this_thread = PxDefaultCpuDispatcherCreate(0);
    static PxMaterial* material = physics().createMaterial(0.5f, 0.5f, 0.5f);
    settings.cpuDispatcher = this_thread;
    settings.filterShader = PxDefaultSimulationFilterShader;
    settings.staticStructure = PxPruningStructureType::eSTATIC_AABB_TREE;
    settings.staticBVHBuildStrategy = settings.dynamicBVHBuildStrategy = PxBVHBuildStrategy::eSAH;
    settings.staticNbObjectsPerNode = settings.dynamicNbObjectsPerNode = 1;
    PxScene* scene = physics().createScene(settings);
    for (uint32_t index = 0; index < count; ++index) {
        const PxTransform pose = pose_of(solids[index]).getNormalized();
        PxRigidActor* actor = index < dynamic_count ? static_cast<PxRigidActor*>(physics().createRigidDynamic(pose))
                                             : physics().createRigidStatic(pose);
        PxShape* shape = PxRigidActorExt::createExclusiveShape(*actor, geometry_of(solids[index]).any(), *material,
                                                               PxShapeFlag::eSCENE_QUERY_SHAPE);
        shape->userData = reinterpret_cast<void*>(uintptr_t{index % 2 == 0 ? kTouching : 0});
        scene->addActor(*actor);
    }
    scene->flushQueryUpdates();
    scene->forceDynamicTreeRebuild(true, true);
    return scene;
}

void physx_scene_free(PxScene* scene) { scene->release(); }

float physx_scene_ray(const PxScene* scene, const PxVec3* ray, float range) {
    PxRaycastBuffer hits;
    scene->raycast(ray[0], ray[1], range, hits, kFullHit, PxQueryFilterData(), nullptr, nullptr, kUnguarded);
    return hits.hasBlock ? hits.block.distance : -1.0f;
}

// Sorts the touches by distance, and returns how many come before the block.
uint32_t physx_scene_touches(const PxScene* scene, const PxVec3* ray, float range) {
    static PxRaycastHit slots[kMaxTouches];
    PxRaycastBuffer hits(slots, kMaxTouches);
    HalfTouch filter;
    const PxQueryFilterData filtered(PxQueryFlag::eSTATIC | PxQueryFlag::eDYNAMIC | PxQueryFlag::ePREFILTER);
    scene->raycast(ray[0], ray[1], range, hits, kFullHit, filtered, &filter, nullptr, kUnguarded);
    std::sort(slots, slots + hits.nbTouches, [](const auto& left, const auto& right) { return left.distance < right.distance; });
    return hits.nbTouches;
}

float physx_scene_sweep(const PxScene* scene, const Solid* solid, const PxVec3* direction, float range) {
    PxSweepBuffer hits;
    scene->sweep(geometry_of(*solid).any(), pose_of(*solid), *direction, range, hits, kFullHit, PxQueryFilterData(), nullptr,
                 nullptr, 0.0f, kUnguarded);
    return hits.hasBlock ? hits.block.distance : -1.0f;
}

uint32_t physx_scene_overlaps(const PxScene* scene, const Solid* solid) {
    static PxOverlapHit slots[kMaxTouches];
    PxOverlapBuffer hits(slots, kMaxTouches);
    const PxQueryFilterData touching(PxQueryFlag::eSTATIC | PxQueryFlag::eDYNAMIC | PxQueryFlag::eNO_BLOCK);
    scene->overlap(geometry_of(*solid).any(), pose_of(*solid), hits, touching, nullptr, nullptr, kUnguarded);
    return hits.nbTouches;
}

}  // extern "C"
