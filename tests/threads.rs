//! Real worker threads, meshing while the writer edits.

use std::{
    collections::BTreeMap,
    sync::{Mutex, mpsc},
    thread,
};

use redig::{
    log::{Edit, Header, Mode, Op, Sphere, Terrain},
    pipeline::{
        World,
        diff::{DiffLayer, SharedDiff},
        mesher::MarchingCubes,
    },
    space::Region,
    stage::{Engine, Mesher, Setup},
};

#[test]
fn workers_settle_to_the_meshes_of_one_thread() {
    let setup = Setup::new(Header::default().chunk(8).terrain(Terrain::Hills).autoload(false)).unwrap();
    let region = Region::new([-24; 3], [23; 3]);
    let ops = (0..300).map(|step| match step % 7 {
        6 => Op::Undo,
        mode => Sphere::new([step * 5 % 23 - 11, step % 5 - 2, step * 3 % 19 - 9])
            .mode([Mode::Add, Mode::Union, Mode::Subtract][mode as usize % 3])
            .into(),
    });

    let mut world = World::new(&Engine::reference(), setup.clone());
    [Op::Load(region)]
        .into_iter()
        .chain(ops.clone())
        .chain([Op::Settle])
        .for_each(|op| drop(world.apply(&op).unwrap()));
    let alone: Vec<_> = world.drawn().map(|(chunk, mesh)| (chunk, mesh.digest())).collect();

    let (shared, meshes) = (SharedDiff::new(DiffLayer::new(&setup)), Mutex::new(BTreeMap::new()));
    // A short queue keeps the writer from running ahead of the workers.
    let (dirty, jobs) = mpsc::sync_channel(4);
    let jobs = Mutex::new(jobs);
    let next = || jobs.lock().unwrap().recv().ok();
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                while let Some(chunk) = next() {
                    let snapshot = shared.snapshot(chunk);
                    let made =
                        (snapshot.version(), MarchingCubes::default().mesh(chunk, &snapshot.samples()));
                    let mut meshes = meshes.lock().unwrap();
                    if meshes.get(&chunk).is_none_or(|(version, _)| *version < made.0) {
                        meshes.insert(chunk, made);
                    }
                }
            });
        }
        let affected = ops.flat_map(|op| {
            op.edit().map_or_else(|| shared.undo(), |edit: Edit| shared.apply(edit).ok()).unwrap()
        });
        setup.grid().chunks(region).chain(affected).for_each(move |chunk| dirty.send(chunk).unwrap());
    });

    let meshes = meshes.into_inner().unwrap();
    let together: Vec<_> = meshes
        .iter()
        .filter(|(_, (_, mesh))| !mesh.is_empty())
        .map(|(chunk, (_, mesh))| (*chunk, mesh.digest()))
        .collect();
    assert!(alone.len() > 30);
    assert_eq!(together, alone);
}
