//! Connects a block game to redig. Make the functions of `Game` call your engine, and run `redig doctor`.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

type Cell = [i64; 3];

/// Four corners, anticlockwise as seen from the air, and a material.
type Quad<'a> = ([Cell; 4], &'a str);

const CHUNK: i64 = 16;

fn declares() -> Value {
    json!({
        "surface": "cubes",
        "materials": [{"name": "stone"}, {"name": "glass", "opaque": false}],
        "chunks": [CHUNK],
        // Add "own" to test the terrain that your engine generates.
        "terrains": ["empty"],
        "ops": ["block", "fill", "load", "unload"],
        // redig loads a chunk before editing it.
        "needs_load": true,
        "bad_numbers": false,
        "range": 1_000_000,
        "region": 8192,
    })
}

/// A placeholder for your engine. y is up, and cell c is the cube from c to c + 1.
struct Game {
    blocks: BTreeMap<Cell, BTreeMap<Cell, String>>,
    loaded: BTreeSet<Cell>,
}

impl Game {
    /// Creates a world that shares no state with the last one. `world` has the terrain and the seed.
    fn new(_world: &Value) -> Self {
        Self { blocks: BTreeMap::new(), loaded: BTreeSet::new() }
    }

    /// The chunk may already be loaded.
    fn load(&mut self, chunk: Cell) {
        self.loaded.insert(chunk);
    }

    /// The chunk might not be loaded. Its edits must survive until it is loaded again.
    fn unload(&mut self, chunk: Cell) {
        self.loaded.remove(&chunk);
    }

    fn set_block(&mut self, cell: Cell, material: &str) {
        self.blocks.entry(chunk_of(cell)).or_default().insert(cell, material.to_owned());
    }

    /// Runs frames until no chunk is waiting to be loaded or meshed.
    fn settle(&mut self) {}

    /// Returns `None` if the cell is not loaded. Must not load any chunk.
    fn get_block(&self, cell: Cell) -> Option<&str> {
        let chunk = self.loaded.get(&chunk_of(cell))?;
        Some(self.blocks.get(chunk).and_then(|blocks| blocks.get(&cell)).map_or("air", String::as_str))
    }

    /// The quads now drawn for a chunk, in world coordinates. Return your existing mesh, and do not remesh.
    fn quads(&self, chunk: Cell) -> Vec<Quad<'_>> {
        let blocks = self.loaded.get(&chunk).and_then(|chunk| self.blocks.get(chunk)).into_iter().flatten();
        let mut quads = Vec::new();
        for (cell, material) in blocks.filter(|(_, material)| *material != "air") {
            for (axis, step) in [(0, -1), (0, 1), (1, -1), (1, 1), (2, -1), (2, 1)] {
                let mut next = *cell;
                next[axis] += step;
                let corner = |[u, v]: [i64; 2]| {
                    let mut corner = *cell;
                    corner[axis] += step.max(0);
                    corner[(axis + 1) % 3] += if step > 0 { u } else { v };
                    corner[(axis + 2) % 3] += if step > 0 { v } else { u };
                    corner
                };
                if self.get_block(next) != Some("stone") {
                    quads.push(([[0, 0], [1, 0], [1, 1], [0, 1]].map(corner), material.as_str()));
                }
            }
        }
        quads
    }
}

// The rest is redig's protocol: one JSON line per request and response. Print other output to standard error.

fn chunk_of(cell: Cell) -> Cell {
    cell.map(|axis| axis.div_euclid(CHUNK))
}

fn cell(value: &Value) -> Cell {
    [0, 1, 2].map(|axis| value[axis].as_i64().expect("a cell is three integers"))
}

/// The cells of a region, with x varying fastest. Given a chunk size, the region's chunks.
fn each(region: &Value, size: i64, pad: i64) -> impl Iterator<Item = Cell> + use<> {
    let min = cell(&region["min"]).map(|axis| (axis - pad).div_euclid(size));
    let max = cell(&region["max"]).map(|axis| (axis + pad).div_euclid(size));
    let row = move |y: i64, z: i64| (min[0]..=max[0]).map(move |x| [x, y, z]);
    (min[2]..=max[2]).flat_map(move |z| (min[1]..=max[1]).flat_map(move |y| row(y, z)))
}

/// Each request and each operation is an object with one key.
fn named(value: &Value) -> (&str, &Value) {
    let (name, fields) = value.as_object().and_then(|object| object.iter().next()).expect("it has one key");
    (name, fields)
}

/// Runs one operation. To support another, such as `ray`, add it here and to `ops`.
fn apply(game: &mut Game, (name, op): (&str, &Value)) -> Value {
    let material = op["material"].as_str().unwrap_or_default();
    match name {
        "block" => game.set_block(cell(&op["cell"]), material),
        "fill" => each(op, 1, 0).for_each(|cell| game.set_block(cell, material)),
        "load" => each(op, CHUNK, 0).for_each(|chunk| game.load(chunk)),
        "unload" => each(op, CHUNK, 0).for_each(|chunk| game.unload(chunk)),
        "settle" => game.settle(),
        _ => {}
    }
    json!({})
}

/// Air is 0, and the world's materials are numbered from 1.
fn number(world: &Value, name: &str) -> usize {
    let mut materials = world["materials"].as_array().into_iter().flatten();
    if name == "air" { 0 } else { materials.position(|own| own["name"] == name).map_or(0, |at| at + 1) }
}

fn mesh(game: &Game, world: &Value, chunk: Cell) -> Value {
    let (origin, quads) = (chunk.map(|axis| axis * CHUNK), game.quads(chunk));
    let corners = quads.iter().flat_map(|(corners, _)| corners);
    json!({
        "origin": origin,
        "positions": Vec::from_iter(corners.map(|corner| [0, 1, 2].map(|axis| corner[axis] - origin[axis]))),
        "indices": Vec::from_iter((0..quads.len()).flat_map(|quad| [0, 1, 2, 0, 2, 3].map(|at| 4 * quad + at))),
        "material": Vec::from_iter(quads.iter().flat_map(|(_, material)| [number(world, material); 4])),
    })
}

fn main() -> std::io::Result<()> {
    let mut own: Option<(Game, Value)> = None;
    for line in std::io::stdin().lines() {
        let request: Value = serde_json::from_str(&line?)?;
        let (call, args) = named(&request);
        let ok = match (call, &mut own) {
            ("hello", _) => Some(json!({"protocol": 1, "stages": ["whole"], "declares": declares()})),
            ("new", _) => {
                own = Some((Game::new(&args["world"]), args["world"].clone()));
                Some(Value::Null)
            }
            ("whole.apply", Some((game, _))) => Some(apply(game, named(&args["op"]))),
            ("whole.read", Some((game, world))) => {
                let material = |cell: Cell| game.get_block(cell).map(|name| number(world, name));
                Some(json!({"material": Vec::from_iter(each(&args["region"], 1, 0).map(material))}))
            }
            ("whole.drawn", Some((game, world))) => {
                Some(each(&args["region"], CHUNK, 1).map(|chunk| mesh(game, world, chunk)).collect())
            }
            _ => None,
        };
        println!("{}", ok.map_or(json!({"unsupported": true}), |ok| json!({"ok": ok})));
    }
    Ok(())
}
