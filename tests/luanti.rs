//! `redig import luanti`.
#![cfg(feature = "luanti")]

mod common;

use std::fs;

use common::{parse, run};
use redig::log::Op;
use tempfile::TempDir;

const TABLES: &str = "
    CREATE TABLE actor (id INTEGER PRIMARY KEY, name TEXT);
    CREATE TABLE node (id INTEGER PRIMARY KEY, name TEXT);
    CREATE TABLE action (id INTEGER PRIMARY KEY, actor, timestamp, type, x, y, z, oldNode, newNode, newMeta);
    INSERT INTO actor VALUES (1, 'player:secret');
    INSERT INTO node VALUES (7, 'air'), (1, 'default:stone'), (2, 'default:sign');";

fn world(sql: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    rusqlite::Connection::open(folder.path().join("rollback.sqlite")).unwrap().execute_batch(sql).unwrap();
    folder
}

#[test]
fn node_changes_become_blocks_in_order_on_the_nodes_that_stood() {
    let folder = world(&format!(
        "{TABLES} INSERT INTO action VALUES
            (4, 1, 101, 1, -3, 9, 30000, 7, 2, 'owner secret'), (1, 1, 100, 1, -3, 9, 30000, 1, 7, ''),
            (2, 1, 100, 2, NULL, NULL, NULL, NULL, NULL, NULL), (3, 1, 100, 1, 0, -1, 0, 7, 1, '')"
    ));
    let before = fs::read(folder.path().join("rollback.sqlite")).unwrap();
    let expected = parse(
        r#"{"world": {"terrain": "empty", "surface": "cubes", "materials": [{"name": "default:sign"}, {"name": "default:stone"}]}}
        {"base": {"min": [-3, 9, 30000], "size": [1, 1, 1], "material": ["default:stone"]}}
        {"block": {"cell": [-3, 9, 30000], "material": "air"}} {"block": {"cell": [0, -1, 0], "material": "default:stone"}}
        "frame" {"block": {"cell": [-3, 9, 30000], "material": "default:sign"}} "settle""#,
    );
    for name in ["server.jsonl", "server.redig"] {
        let imported = run(&folder, &format!("import luanti rollback.sqlite -o {name}"));
        let counts = format!(
            "{name}: 3 block edits, 1 node of existing terrain, 2 materials\n  0 more block edits inferred"
        );
        assert!(imported.out.starts_with(&counts), "{}{}", imported.out, imported.err);
        let bytes = fs::read(folder.path().join(name)).unwrap();
        let mut ops = parse(&bytes);
        assert!(matches!(ops.remove(1), Op::Note(note) if note.text.contains("mirrored")));
        assert!(imported.out.contains("mirrored"));
        assert!(ops == expected && !String::from_utf8_lossy(&bytes).contains("secret"));
        assert_eq!(run(&folder, &format!("replay {name}")).status, 0);
    }
    assert_eq!(fs::read(folder.path().join("rollback.sqlite")).unwrap(), before);
}

#[test]
fn a_change_that_the_server_did_not_record_is_inferred() {
    // One node is dug twice. Another is placed twice, and is a sign by the time that it is dug.
    let folder = world(&format!(
        "{TABLES} INSERT INTO action VALUES
            (1, 1, 0, 1, 0, 0, 0, 1, 7, ''), (2, 1, 0, 1, 5, 0, 0, 7, 1, ''), (3, 1, 0, 1, 0, 0, 0, 1, 7, ''),
            (4, 1, 0, 1, 5, 0, 0, 7, 1, ''), (5, 1, 0, 1, 5, 0, 0, 2, 7, '')"
    ));
    let imported = run(&folder, "import luanti rollback.sqlite -o log.jsonl");
    assert!(imported.out.contains("5 block edits") && imported.out.contains("3 more block edits inferred"));
    let blocks =
        parse(fs::read(folder.path().join("log.jsonl")).unwrap()).into_iter().filter_map(|op| match op {
            Op::Block(block) => Some((block.cell.0[0], block.solid)),
            _ => None,
        });
    assert_eq!(
        Vec::from_iter(blocks),
        [(0, false), (5, true), (0, true), (0, false), (5, false), (5, true), (5, true), (5, false)]
    );
}

#[test]
fn flags_name_the_nodes_that_are_see_through_or_no_cubes() {
    let folder = world(&format!(
        "{TABLES} INSERT INTO node VALUES (3, 'default:glass'), (4, 'xpanes:glass');
        INSERT INTO action VALUES (1, 1, 0, 1, 0, 0, 0, 1, 2, ''), (2, 1, 0, 1, 1, 0, 0, 3, 4, '')"
    ));
    let import = |flags: &str| run(&folder, &format!("import luanti rollback.sqlite -o log.jsonl {flags}"));
    let mistyped = import("--no-cube default:sing");
    assert!(mistyped.status == 2 && mistyped.err.contains("did you mean `default:sign`"), "{}", mistyped.err);
    assert!(!folder.path().join("log.jsonl").exists());

    assert_eq!(
        import("--see-through *:glass --no-cube default:sign,xpanes:glass --unpickable *:sig?").status,
        0
    );
    let Op::World(world) = &parse(fs::read(folder.path().join("log.jsonl")).unwrap())[0] else { panic!() };
    assert!(world.materials.iter().flatten().all(|own| own.pickable == (own.name != "default:sign")));
    let materials = world.materials.iter().flatten().map(|own| (&*own.name, own.opaque, own.cube));
    assert_eq!(
        Vec::from_iter(materials),
        [
            ("default:glass", false, true),
            ("default:sign", false, false),
            ("default:stone", true, true),
            ("xpanes:glass", false, false)
        ]
    );
}

#[test]
fn a_wrong_database_names_its_fault_and_writes_nothing() {
    let row = |values: &str| format!("{TABLES} INSERT INTO action VALUES (5, 1, 0, {values}, '')");
    let endless =
        "CREATE VIEW action AS WITH RECURSIVE n(id) AS (SELECT 1 UNION ALL SELECT id FROM n) SELECT * FROM n";
    let cases = [
        ("CREATE TABLE blocks (pos, data)".to_owned(), "no table `action`"),
        (endless.to_owned(), "no table `action`"),
        ("CREATE TABLE action (id); CREATE TABLE node (id, name)".to_owned(), "no such column: timestamp"),
        (
            "CREATE TABLE action (id); CREATE TABLE node AS SELECT 1 AS id UNION ALL SELECT 1".to_owned(),
            "has a duplicate id",
        ),
        (row("2, 0, 0, 0, 1, 7"), "no node change"),
        (row("1, 0, 0.5, 0, 1, 7"), "action 5: `y` is not a valid whole number"),
        (row("1, 0, 0, 0, 1, 99"), "action 5: `newNode` is not a valid id"),
    ];
    let mut folders = Vec::from(cases.map(|(sql, cause)| (world(&sql), cause)));
    folders.push((tempfile::tempdir().unwrap(), "not a database"));
    fs::write(folders[7].0.path().join("rollback.sqlite"), "text ".repeat(99)).unwrap();
    for (folder, cause) in folders {
        let refused = run(&folder, "import luanti rollback.sqlite -o log.jsonl");
        assert!(
            refused.err.starts_with("error: rollback.sqlite: ") && refused.err.contains(cause),
            "{}",
            refused.err
        );
        assert_eq!(run(&folder, "import luanti missing.sqlite -o log.jsonl").status, 2);
        assert_eq!((refused.status, fs::read_dir(&folder).unwrap().count()), (2, 1));
    }
}
