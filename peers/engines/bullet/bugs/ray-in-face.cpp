// A ray that runs in a face of a box.

#include <BulletCollision/BroadphaseCollision/btDbvt.h>

#include <cstdio>

struct Count : btDbvt::ICollide {
    int leaves = 0;
    using btDbvt::ICollide::Process;
    void Process(const btDbvtNode *) override { leaves++; }
};

int main() {
    btDbvt tree;
    tree.insert(btDbvtVolume::FromMM(btVector3(0, 0, 0), btVector3(1, 1, 1)), nullptr);
    Count lower, upper;
    btDbvt::rayTest(tree.m_root, btVector3(0, 5, 0.5), btVector3(0, -5, 0.5), lower);
    btDbvt::rayTest(tree.m_root, btVector3(1, 5, 0.5), btVector3(1, -5, 0.5), upper);
    std::printf("a ray in the lower face finds %d boxes, and one in the upper face %d\n", lower.leaves, upper.leaves);
    return lower.leaves == 1 && upper.leaves == 0 ? 0 : 1;
}
