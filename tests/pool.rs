//! The mesh pool as a library.

mod common;

use std::collections::{BTreeMap, BTreeSet};

use common::seeded;
use proptest::{prelude::*, sample::Index};
use redig::{
    pipeline::pool::*,
    stage::{Handle, PoolError, Usage},
};

const A: AttributeId = AttributeId(1);
const B: AttributeId = AttributeId(2);
const BYTE: Layout = Layout::new(1, 1).unwrap();
const WORD: Layout = Layout::new(4, 8).unwrap();
const NONE: Indices = Indices::U8(&[]);

fn pool(buffer: usize, staging: usize, groups: usize) -> MeshPool {
    let mut size = PoolSize::new(buffer, staging);
    size.groups = groups;
    let mut pool = MeshPool::new(size);
    pool.register(A, BYTE).unwrap();
    pool.register(B, WORD).unwrap();
    pool
}

fn load(pool: &mut MeshPool, a: usize, b: usize) -> Result<Handle, PoolError> {
    pool.load(&[Attribute::new(A, BYTE, &vec![1; a]), Attribute::new(B, WORD, &vec![2; b])], NONE)
}

fn group(pool: &MeshPool, mesh: Handle) -> u64 {
    pool.attribute(mesh, 0, A).unwrap().group
}

#[test]
fn each_error_has_its_cause_and_leaves_nothing_behind() {
    let mut pool = pool(16, 64, 1);
    assert_eq!((load(&mut pool, 8, 20), pool.usage()), (Err(PoolError::TooBig), Usage::default()));
    let mesh = load(&mut pool, 8, 0).unwrap();
    let failures = [
        (load(&mut pool, 4, 20).map(drop), PoolError::TooBig),
        (pool.load(&[Attribute::new(A, BYTE, &[0; 9]); 2], NONE).map(drop), PoolError::TooBig),
        (
            pool.load(&[Attribute::new(B, WORD, &[0; 4]), Attribute::new(A, BYTE, &[0; 9])], NONE).map(drop),
            PoolError::NoRoom,
        ),
        (pool.free(Handle(mesh.0 + 1)), PoolError::InvalidHandle),
        (pool.free(Handle(mesh.0 & 0xffff_ffff)), PoolError::InvalidHandle),
        (pool.register(A, WORD), PoolError::AttributeTaken),
        (pool.load(&[Attribute::new(AttributeId(9), BYTE, &[0])], NONE).map(drop), PoolError::Unregistered),
        (pool.attribute(mesh, 0, B).map(drop), PoolError::MismatchedId),
        (pool.attribute(mesh, 2, A).map(drop), PoolError::MismatchedId),
        (pool.load(&[Attribute::new(B, BYTE, &[0; 4])], NONE).map(drop), PoolError::MismatchedLayout),
        (load(&mut pool, 0, 6).map(drop), PoolError::MismatchedLayout),
    ];
    failures.into_iter().for_each(|(result, error)| assert_eq!(result, Err(error)));
    assert_eq!((pool.usage(), pool.buffers().count()), (Usage::new(1, 8), 1));
}

#[test]
fn a_mesh_goes_whole_into_the_first_group_with_room_for_all_of_it() {
    let mut pool = pool(16, 64, 9);
    let groups = [(4, 16), (4, 4), (12, 0), (12, 4), (1, 0)]
        .map(|(a, b)| load(&mut pool, a, b).map(|mesh| group(&pool, mesh)).unwrap());
    assert_eq!(groups, [0, 1, 0, 1, 2]);
}

#[test]
fn freeing_coalesces_and_releases_buffers_and_groups() {
    let mut pool = pool(16, 64, 1);
    let [first, second, third, last] =
        [(4, 0), (4, 8), (4, 0), (4, 0)].map(|(a, b)| load(&mut pool, a, b).unwrap());
    [first, third, second].into_iter().for_each(|mesh| pool.free(mesh).unwrap());
    assert_eq!(pool.buffers().collect::<Vec<_>>(), [(0, 1)]);
    let wide = load(&mut pool, 12, 0).unwrap();
    assert_eq!(
        [first, second, third].map(|stale| pool.is_drawable(stale)),
        [Err(PoolError::InvalidHandle); 3]
    );
    [wide, last].into_iter().for_each(|mesh| pool.free(mesh).unwrap());
    assert_eq!((pool.usage(), pool.flush(99)), (Usage::default(), Flush::default()));
}

#[derive(Clone, Debug)]
enum Step {
    Load(Vec<(bool, Vec<u8>)>, usize, Vec<u8>),
    Free(Index),
    Flush(u64),
}

fn step() -> impl Strategy<Value = Step> {
    let bytes = || prop::collection::vec(1..=255_u8, 0..40);
    prop_oneof![
        (prop::collection::vec((any::<bool>(), bytes()), 0..4), prop::sample::select(vec![1, 2, 4]), bytes())
            .prop_map(|(attributes, width, indices)| Step::Load(attributes, width, indices)),
        any::<Index>().prop_map(Step::Free),
        (0..60_u64).prop_map(Step::Flush),
    ]
}

proptest! {
    #![proptest_config(seeded(300))]

    /// The renderer here knows only the copy commands, as one with real GPU buffers would.
    #[test]
    fn the_copy_commands_build_every_mesh_before_it_is_drawable(steps in prop::collection::vec(step(), 1..60)) {
        let (mut pool, mut gpu) = (pool(96, 32, 3), BTreeMap::new());
        let (mut live, mut arrived) = (Vec::<(Handle, Vec<_>)>::new(), BTreeSet::new());
        for step in steps.into_iter().chain(std::iter::repeat_n(Step::Flush(99), 40)) {
            match step {
                Step::Load(arrays, width, indices) => {
                    let arrays: Vec<_> = arrays.iter().map(|(word, bytes)| if *word { (B, WORD, &bytes[..bytes.len() / 4 * 4]) } else { (A, BYTE, &bytes[..]) }).collect();
                    let (shorts, words): (Vec<u16>, Vec<u32>) = indices.iter().map(|index| (u16::from(*index), u32::from(*index))).unzip();
                    let (given, index_bytes) = match width {
                        1 => (Indices::U8(&indices), indices.clone()),
                        2 => (Indices::U16(&shorts), shorts.iter().flat_map(|index| index.to_ne_bytes()).collect()),
                        _ => (Indices::U32(&words), words.iter().flat_map(|index| index.to_ne_bytes()).collect()),
                    };
                    if let Ok(mesh) = pool.load(&arrays.iter().map(|&(id, layout, bytes)| Attribute::new(id, layout, bytes)).collect::<Vec<_>>(), given) {
                        let mut spans: Vec<_> = arrays.iter().enumerate().map(|(slot, (id, _, bytes))| (pool.attribute(mesh, slot, *id).unwrap(), bytes.to_vec())).collect();
                        prop_assert!(spans.iter().all(|(span, _)| span.buffer != 2 || span.offset % 8 == 0));
                        let (span, found) = pool.indices(mesh).unwrap();
                        prop_assert!(found == width && span.offset % width as u64 == 0);
                        spans.push((span, index_bytes));
                        live.push((mesh, spans));
                    }
                }
                Step::Free(at) if !live.is_empty() => pool.free(live.remove(at.index(live.len())).0).unwrap(),
                Step::Free(_) => {}
                Step::Flush(budget) => {
                    let flush = pool.flush(budget);
                    prop_assert!(pool.staging().len() as u64 <= budget.clamp(1, 32));
                    for copy in flush.copies {
                        let bytes = (copy.target.offset..).take(usize::try_from(copy.target.len).unwrap()).zip(&pool.staging()[copy.source..]);
                        gpu.extend(bytes.map(|(at, byte)| ((copy.target.group, copy.target.buffer, at), *byte)));
                    }
                    arrived.extend(flush.arrived);
                }
            }
            for (mesh, spans) in &live {
                prop_assert_eq!(pool.is_drawable(*mesh), Ok(arrived.contains(mesh)));
                for (span, bytes) in spans.iter().filter(|_| arrived.contains(mesh)) {
                    prop_assert!((span.offset..).zip(bytes).all(|(at, byte)| gpu[&(span.group, span.buffer, at)] == *byte));
                    prop_assert_eq!(pool.bytes(*span), Some(&bytes[..]));
                }
            }
            let spans = || live.iter().flat_map(|(_, spans)| spans).map(|(span, _)| span);
            let groups: BTreeSet<_> = spans().map(|span| span.group).collect();
            prop_assert_eq!(pool.usage(), Usage::new(groups.len() as u64, spans().map(|span| span.len).sum()));
            prop_assert!(pool.buffers().eq(spans().filter(|span| span.len > 0).map(|span| (span.group, span.buffer)).collect::<BTreeSet<_>>()));
        }
        prop_assert!(live.iter().all(|(mesh, _)| arrived.contains(mesh)));
    }
}
