//! `bvh-enclosure`: each node encloses its children and each leaf its mesh; the leaves are exactly the drawn
//! meshes and valid `leaf` boxes; and height and slack keep to what the tree declares.
//!
//! Every leaf that changes is judged at once, by asking the tree for its corners, which works without a node
//! walk. All nodes are walked as often as keeps the total linear, and at the end. It does not judge how good
//! the tree is.
//!
//! Catches `bvh-no-refit`, `bvh-leaf-not-grown` and `bvh-stale-leaf`.

use rustc_hash::FxHashMap;

use crate::check::prelude::*;

#[derive(Default)]
pub(crate) struct BvhEnclosure {
    /// Where each leaf was before this refresh.
    boxes: FxHashMap<LeafId, Aabb>,
    walk_budget: ScanBudget,
    query_budget: ScanBudget,
}

fn finding(code: Code, bounds: Aabb, expected: impl ToString, actual: impl ToString) -> Finding {
    Finding::new(code, Place::Node(bounds), expected, actual)
}

/// Has a finding name the box that it is about.
fn about(owner: &Owner, message: String, finding: Finding) -> Finding {
    let chunk = if let Owner::Chunk(chunk) = owner { Some(*chunk) } else { None };
    finding.message(message).evidence(|evidence| evidence.chunk = chunk)
}

fn judge_nodes(nodes: &[Node], promised: TreeBounds, cx: &Context<'_>) -> Option<Finding> {
    let (leaves, tolerance) = (&cx.state.leaves, cx.slack());
    let max_depth = promised
        .height
        .map_or(f64::MAX, |height| height * f64::from(leaves.len().next_power_of_two().ilog2()));
    let (mut visited, mut unfound) = (vec![false; nodes.len()], FxHashMap::from_iter(leaves));
    let mut held: Vec<(Option<&Owner>, &Aabb)> = Vec::new();
    let mut stack = Vec::from_iter(nodes.first().map(|_| (0, 0_u32)));
    while let Some((at, depth)) = stack.pop() {
        let Node { bounds, children, leaves: own } = &nodes[at];
        if std::mem::replace(&mut visited[at], true) || children.iter().any(|child| *child >= nodes.len()) {
            let expected = "one parent for each node, and children that exist";
            let actual = format!("node {at} with children {children:?}");
            return Some(finding(Code::BvhShape, *bounds, expected, actual));
        }
        if f64::from(depth) > max_depth {
            let found =
                finding(Code::BvhHeight, *bounds, format!("a depth of at most {}", max_depth.floor()), depth);
            return Some(found.message(format!("the tree is too deep for {} leaves", leaves.len())));
        }
        held.clear();
        held.extend(children.iter().map(|child| (None, &nodes[*child].bounds)));
        for leaf in own {
            let Some((owner, tight)) = unfound.remove(leaf) else {
                let actual = format!("an extra leaf {}", leaf.0);
                return Some(finding(Code::BvhSpareLeaf, *bounds, "one leaf for each box", actual));
            };
            held.push((Some(owner), tight));
        }
        let allowed =
            bounds.is_valid().then(|| if tolerance == 0.0 { *bounds } else { bounds.grown(tolerance) });
        if let Some((owner, inner)) =
            held.iter().find(|(_, inner)| !allowed.is_some_and(|allowed| allowed.encloses(inner)))
        {
            let found = |code| {
                finding(code, *bounds, format!("a box around {inner}"), bounds)
                    .values([Some(Value::Box(**inner)), None])
            };
            let message = format!("a node at depth {depth} does not enclose");
            return Some(match owner {
                Some(owner) => about(owner, format!("{message} the box of {owner}"), found(Code::BvhLeaf)),
                None => found(Code::BvhChild).message(format!("{message} its child")),
            });
        }
        if let Some((content, slack)) =
            held.iter().map(|(_, inner)| **inner).reduce(|a, b| a.union(&b)).zip(promised.slack)
            && content != *bounds
        {
            let gaps = content.min.minus(bounds.min).into_iter().chain(bounds.max.minus(content.max));
            let spare = gaps.fold(0.0, f64::max);
            if spare > slack + tolerance + 1e-9 {
                let found =
                    finding(Code::BvhSlack, *bounds, format!("at most {slack} cells of slack"), spare);
                return Some(
                    found.message(format!(
                        "a node's box is far larger than its contents, which span {content}"
                    )),
                );
            }
        }
        stack.extend(children.iter().map(|child| (*child, depth + 1)));
    }
    let (_, (owner, bounds)) = unfound.into_iter().min_by_key(|(leaf, _)| *leaf)?;
    let found = finding(Code::BvhMissingLeaf, *bounds, "a leaf", "none");
    Some(about(owner, format!("the tree has no leaf for {owner}"), found))
}

/// A query's fault, as a symptom if the tree's nodes are broken. A waiver of those then covers it, and need not cover
/// every query that goes wrong.
pub(super) fn of_query(finding: Finding, cx: &mut Context<'_>) -> Called<Finding> {
    let nodes = supported(cx.stages.tree.nodes())?;
    let broken = nodes.and_then(|nodes| judge_nodes(&nodes, TreeBounds::default(), cx));
    Ok(if broken.is_some() { finding.symptom(Symptom::BrokenTree) } else { finding })
}

fn walk(cx: &mut Context<'_>) -> Called<()> {
    let Some(nodes) = supported(cx.stages.tree.nodes())? else {
        return cx.out.skip("the tree does not expose its nodes, so it is checked through queries");
    };
    let (declared, own) = (cx.declared().tree, supported(cx.stages.tree.bounds())?.unwrap_or_default());
    let promised = TreeBounds { height: declared.height.or(own.height), slack: declared.slack.or(own.slack) };
    cx.out.conclude(judge_nodes(&nodes, promised, cx))
}

/// Whether a chunk's leaf encloses its mesh. A mesh with NaN in it has no box, and is the mesher's fault.
fn judge_mesh(owner: &Owner, leaf: Option<Aabb>, cx: &Context<'_>) -> Option<Finding> {
    let Owner::Chunk(chunk) = owner else { return None };
    let origin = Position::from(cx.setup.grid().origin(*chunk));
    let span = leaf.map(|leaf| [leaf.min, leaf.max].map(|corner| corner.minus(origin)));
    let outside = |vertex: &&[f32; 3]| {
        span.is_none_or(|[min, max]| {
            (0..3).any(|axis| !(min[axis] - 1e-12..=max[axis] + 1e-12).contains(&vertex[axis].into()))
        })
    };
    let vertices = cx.state.drawn.get(chunk)?.positions.iter();
    let vertex = vertices.filter(|vertex| vertex.iter().all(|axis| axis.is_finite())).find(outside)?;
    let bounds = leaf.unwrap_or(Aabb::new(origin, origin));
    let actual = span.map_or("no box".to_owned(), |[min, max]| format!("a box from {min:?} to {max:?}"));
    let found = finding(Code::BvhMesh, bounds, format!("a box around {vertex:?}"), actual);
    Some(about(owner, format!("the leaf of {owner} does not enclose its mesh"), found))
}

impl BvhEnclosure {
    /// Whether the tree finds a leaf at a point. Many leaves in one place make that slow, so it counts against the budget.
    fn finds(&mut self, leaf: LeafId, point: Position, cx: &mut Context<'_>) -> Called<bool> {
        let found = cx.stages.tree.overlap(&Aabb::new(point, point))?;
        self.query_budget.owe(found.len());
        Ok(found.contains(&leaf))
    }

    fn judge_leaf(
        &mut self,
        leaf: LeafId,
        owner: &Owner,
        was: Option<Aabb>,
        cx: &mut Context<'_>,
    ) -> Called<Option<Finding>> {
        let now = cx.state.leaves.get(&leaf).map(|(_, bounds)| *bounds);
        if let Some(found) = judge_mesh(owner, now, cx) {
            return Ok(Some(found));
        }
        let lost = |now: Aabb, corner: Position| {
            let found = finding(Code::BvhCorner, now, format!("the leaf at {corner}"), "nothing there");
            about(owner, format!("a query at a corner of the box of {owner} does not find it"), found)
        };
        let wrong = match (now, was) {
            (Some(now), _) if !self.finds(leaf, now.min, cx)? => lost(now, now.min),
            (Some(now), _) if !self.finds(leaf, now.max, cx)? => lost(now, now.max),
            (None, Some(was)) if self.finds(leaf, was.min, cx)? => {
                let found = finding(Code::BvhRemoved, was, "no leaf", "a stale leaf");
                about(owner, format!("the tree still finds {owner} after its removal"), found)
            }
            _ => return Ok(None),
        };
        of_query(wrong, cx).map(Some)
    }
}

impl Check for BvhEnclosure {
    fn observe(&mut self, event: &Event<'_>, cx: &mut Context<'_>) -> Called<()> {
        if matches!(event, Event::Finished) && !cx.state.leaves.is_empty() {
            return walk(cx);
        }
        let Event::Refreshed(changes) = *event else { return Ok(()) };
        self.walk_budget.add(64 * changes.len());
        self.query_budget.add(256 * changes.len());
        if self.walk_budget.spend(cx.state.leaves.len()) {
            walk(cx)?;
        } else {
            cx.out.sampled("tree updates after which only the changed leaves were checked");
        }
        for (leaf, owner, _) in changes {
            let was = self.boxes.remove(leaf);
            self.boxes.extend(cx.state.leaves.get(leaf).map(|(_, bounds)| (*leaf, *bounds)));
            if self.query_budget.spend(1) {
                let finding = self.judge_leaf(*leaf, owner, was, cx)?;
                cx.out.judge(finding);
            } else {
                cx.out.sampled("changed leaves in a large update that were left to the next full scan");
            }
        }
        Ok(())
    }
}
