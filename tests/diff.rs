//! `redig diff`.

mod common;

use std::fs;

use common::{redig, root, run};
use serde_json::{Value, json};

#[test]
fn a_fault_parts_from_the_reference_at_its_own_stage() {
    for fault in [
        "diff-centre-chunk-only",
        "mark-skips-diagonal",
        "drain-cached-priorities",
        "mesh-inside-out",
        "pool-draws-early",
        "bvh-shared-plane-mask",
        "pick-first-box",
    ] {
        let found = run(root(), &format!("diff corpora/faults/{fault}.jsonl --fault {fault} --json"));
        assert_eq!(
            (found.status, &found.json()[0]["parting"]["stage"]),
            (1, &json!(fault.split('-').next())),
            "{}",
            found.out
        );
    }
    let crashed =
        run(root(), "diff corpora/faults/mesh-scratch-overflow.jsonl --fault mesh-scratch-overflow");
    assert!(
        crashed.status == 1 && crashed.out.contains("in the mesh stage, the stage panicked"),
        "{}",
        crashed.out
    );
}

#[test]
fn an_engine_is_compared_stage_by_stage_or_by_its_answers() {
    for flags in ["", "--whole"] {
        let diff = |fault: &str| {
            let engine = format!("\"{}\" serve {flags} {fault}", env!("CARGO_BIN_EXE_redig"));
            redig(root(), &["diff", "corpora/border-block.jsonl", "--json", "--engine", &engine], b"")
                .json()
                .remove(0)
        };
        assert_eq!(diff("")["verdict"], "same");
        let parting = diff("--fault mark-skips-neighbour")["parting"].take();
        assert_eq!(
            json!([parting["frame"], parting["b"]["line"], parting["chunks"]]),
            json!([8, 5, [{"at": [0, 0, 0], "a": "marked", "b": null}]])
        );
    }
}

fn between(a: &str, b: &str) -> (Value, String) {
    let folder = tempfile::tempdir().unwrap();
    [("a", a), ("b", b)].iter().for_each(|(name, log)| fs::write(folder.path().join(name), log).unwrap());
    (run(&folder, "diff a b --json").json().remove(0), run(&folder, "diff a b").out)
}

#[test]
fn two_logs_part_at_the_samples_that_differ() {
    let [here, there] = [3, 20].map(|x| format!(r#"{{"block": {{"cell": [{x}, 2, 0], "solid": true}}}}"#));
    let (found, text) =
        between(&format!("{here} \"settle\"\n{there}"), &format!("{here}\n\"settle\"\n\"undo\""));
    let parting = &found["parting"];
    assert_eq!(
        json!([parting["frame"], parting["stage"], parting["a"]["line"], parting["b"]["line"]]),
        json!([1, "diff", 2, 3])
    );
    assert_eq!(
        parting["samples"],
        json!([{"at": [3, 2, 0], "a": null, "b": "-1.5"}, {"at": [20, 2, 0], "a": "8", "b": null}])
    );
    assert!(
        parting["chunk_count"] == 2
            && text.contains("[20, 2, 0]: A 8; B unchanged")
            && text.contains("fields are different"),
        "{text}"
    );

    let (found, text) = between(&format!("{here} {there}"), &format!("{there} {here}"));
    assert!(
        found["verdict"] == "different" && text.contains("the fields are the same, and the meshes the same"),
        "{text}"
    );
    assert_eq!(
        between(&here, &format!(r#"{{"note": {{"text": ""}}}} {here} "settle" "settle""#)).0["verdict"],
        "same"
    );
    assert_eq!(between("\"undo\"", r#"{"world": {"terrain": "empty"}}"#).0["verdict"], "different");
    assert!(between(&here, &format!("{here} \"settle\" \"cull\"")).1.contains("a, which has ended"));
}

#[test]
fn a_log_moved_with_its_origin_is_the_same_and_one_alone_needs_an_engine() {
    assert_eq!(run(root(), "diff corpora/dig-near-origin.jsonl corpora/dig-at-the-edge.jsonl").status, 0);
    let alone = run(root(), "diff corpora/dig-near-origin.jsonl");
    assert!(alone.status == 2 && alone.err.contains("nothing to compare with"));
}
