//! Asking an engine about one lump in the air, to find the cause of a violation.

use glam::DVec3;

use super::{
    shapes::{Triangle, displacement, ground_mistake, list_mistake, mesh_mistake, point, triangles},
    world::TinyWorld,
};
use crate::{
    log::{Answer, Kind, Op, Terrain},
    space::{Cell, Region, cast},
    stage::{
        Engine, Role, Samples,
        calls::{FieldCalls, MesherCalls, WholeCalls},
    },
};

/// `kind` is the operation whose log has failed. A call that fails here has been reported by that log.
pub(super) fn find(engine: &Engine, world: &TinyWorld, kind: Kind) -> Option<String> {
    let setup = &world.setup;
    world.spots.iter().find_map(|&spot| {
        if let Some(make) = &engine.whole {
            return of_whole(&mut *make(setup).ok()?, world, kind, spot);
        }
        let field = || of_field(&mut *(engine.field)(setup).ok()?, world, spot);
        let mesher = || {
            let mut stages = engine.stages(setup).ok()?;
            of_mesher(&mut *stages.mesher, stages.halo, world, spot)
        };
        engine.owns(Role::Field).then(field).flatten().or_else(|| engine.owns(Role::Mesher).then(mesher)?)
    })
}

/// Where a lump of one sample is drawn.
fn middle(world: &TinyWorld, spot: Cell) -> DVec3 {
    point(spot) + if world.setup.header().is_cubes() { 0.5 } else { 0.0 }
}

fn voxel_mistake([before, after]: [&[bool]; 2], world: &TinyWorld, spot: Cell) -> Option<String> {
    let (region, header) = (world.around(spot), world.setup.header());
    let count = cast::index(region.volume());
    if after.len() != count {
        return Some(format!(
            "returns {} values for the {count} cells of {region}. Note that `max` is inclusive",
            after.len()
        ));
    }
    if header.terrain == Terrain::Empty && before.contains(&true) {
        let fix = "Use the world's `terrain`, or remove `empty` from `terrains`";
        return Some(format!("returns solid cells in a world whose terrain is `empty`. {fix}"));
    }
    let ground =
        || ground_mistake(before, region, header.origin.0[1]).filter(|_| header.terrain == Terrain::Flat);
    ground().filter(|_| before == after).or_else(|| list_mistake(before, after, region, spot)).or_else(ground)
}

fn of_field(field: &mut (dyn FieldCalls + 'static), world: &TinyWorld, spot: Cell) -> Option<String> {
    let solid = |field: &mut dyn FieldCalls| {
        Some(Vec::from_iter(field.read(world.around(spot)).ok()?.iter().map(|density| *density > 0.0)))
    };
    for op in world.clearing(spot)? {
        field.decide(op.field_op()?).ok()?.ok()?;
    }
    let before = solid(field)?;
    field.decide(world.op(world.edit_kind()?, spot).field_op()?).ok()?.ok()?;
    voxel_mistake([&before, &solid(field)?], world, spot).map(|mistake| format!("`field.read` {mistake}"))
}

fn of_mesher(mesher: &mut dyn MesherCalls, halo: u8, world: &TinyWorld, spot: Cell) -> Option<String> {
    let (grid, chunk) = (world.setup.grid(), world.setup.grid().chunk_of(spot));
    if grid.size() < 8 {
        return None;
    }
    // Clear of the chunk's faces, and at three different offsets.
    let spot = grid.origin(chunk).plus([2, 4, 6]);
    let region = world.setup.samples(chunk, halo);
    let mut samples =
        Samples::new(region, region.cells().map(|cell| if cell == spot { 1.0 } else { -1.0 }).collect())?;
    if world.setup.header().has_materials() {
        samples = samples.with_materials(vec![1; cast::index(region.volume())])?;
    }
    let mesh = mesher.mesh(chunk, &samples).ok()?;
    let mistake = triangles(&mesh, grid.origin(chunk))
        .map_or_else(Some, |lump| mesh_mistake(&lump, middle(world, spot), 1))?;
    let hint = if mistake.contains(" not at ") {
        ". Samples are ordered x fastest, then y, then z, and start `halo` cells before the chunk"
    } else {
        ""
    };
    Some(format!("`mesher.mesh` {mistake}{hint}"))
}

/// What a whole engine shows of a region.
struct Shown {
    solid: Option<Vec<bool>>,
    is_loaded: bool,
    triangles: Option<Result<Vec<Triangle>, String>>,
}

fn show(whole: &mut dyn WholeCalls, region: Region, spot: Cell, is_cubes: bool) -> Shown {
    let solid = whole.read(region).ok().map(|voxels| -> Vec<Option<bool>> {
        match is_cubes {
            true => voxels.material.iter().map(|material| material.map(|number| number != 0)).collect(),
            false => voxels.density.iter().map(|density| density.map(|density| density > 0.0)).collect(),
        }
    });
    let meshes = whole.drawn(region.hull(&spot.into())).ok();
    let each = meshes.map(|meshes| meshes.iter().map(|drawn| triangles(&drawn.mesh, drawn.origin)).collect());
    Shown {
        is_loaded: solid.as_ref().is_none_or(|solid| solid.iter().any(Option::is_some)),
        solid: solid.map(|solid| solid.iter().map(|solid| *solid == Some(true)).collect()),
        triangles: each.map(|each: Result<Vec<_>, _>| each.map(|all| all.into_iter().flatten().collect())),
    }
}

fn of_whole(whole: &mut dyn WholeCalls, world: &TinyWorld, kind: Kind, spot: Cell) -> Option<String> {
    let is_cubes = world.setup.header().is_cubes();
    let mut after = |mut ops: Vec<Op>| {
        ops.push(Op::Settle);
        ops.iter().try_for_each(|op| whole.apply(op).map(drop)).ok()?;
        Some(show(whole, world.around(spot), spot, is_cubes))
    };
    let before = after([world.ops(&[Kind::Load, Kind::Settle], spot), world.clearing(spot)?].concat())?;
    let after = after(world.ops(&[world.edit_kind()?], spot))?;
    if !after.is_loaded {
        return Some(
            "`whole.read` returns only null, even after a `load` and a `settle` of that region".to_owned(),
        );
    }
    if let Some(mistake) =
        before.solid.zip(after.solid).and_then(|(a, b)| voxel_mistake([&a, &b], world, spot))
    {
        return Some(format!("`whole.read` {mistake}"));
    }
    let drawing = before.triangles.zip(after.triangles).and_then(|pair| match pair {
        (Err(mistake), _) | (_, Err(mistake)) => Some(mistake),
        (Ok(before), Ok(mut lump)) => {
            lump.retain(|new| !before.iter().any(|old| old.corners == new.corners));
            mesh_mistake(&lump, middle(world, spot), world.setup.grid().size())
        }
    });
    if let Some(mistake) = drawing {
        return Some(format!("`whole.drawn` {mistake}"));
    }
    if kind == Kind::Unload {
        return unload_mistake(whole, world, spot);
    }
    let answer = (kind == Kind::Ray && is_cubes).then(|| whole.apply(&world.op(kind, spot)).ok())??;
    ray_mistake(&answer, spot).map(|mistake| format!("the `ray` {mistake}"))
}

/// The engine has a lump at `spot`, and may keep its chunk or unload it.
fn unload_mistake(whole: &mut dyn WholeCalls, world: &TinyWorld, spot: Cell) -> Option<String> {
    [world.op(Kind::Unload, spot), Op::Settle].iter().try_for_each(|op| whole.apply(op).map(drop)).ok()?;
    let shown = show(whole, spot.into(), spot, world.setup.header().is_cubes());
    (shown.is_loaded && shown.solid? == [false])
        .then(|| "`whole.read` returns air for a cell that is not loaded. It must return null".to_owned())
}

/// The ray starts 2 cells above the cube, with a `dir` of length 2.
fn ray_mistake(answer: &Answer, spot: Cell) -> Option<String> {
    let is_about = |length: f64| answer.distance.is_some_and(|distance| (distance - length).abs() < 0.05);
    if is_about(1.0) {
        Some(
            "measures `distance` in multiples of `dir`. It must be in cells, and `dir` may have any length"
                .to_owned(),
        )
    } else if is_about(1.5) || is_about(2.5) {
        Some("hit is off by half a cell. Cube c spans c to c + 1".to_owned())
    } else if answer.normal == Some([0.0, -1.0, 0.0]) {
        Some("returns a `normal` that points into the cube. It must point out to the air".to_owned())
    } else {
        displacement(point(answer.cell?), point(spot)).map(|place| format!("returns a `cell` {place}"))
    }
}
