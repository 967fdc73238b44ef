//! The findings in offset-allocator, through its own API.

use offset_allocator::Allocator;

#[test]
fn with_16_bit_nodes_two_allocations_get_one_offset() {
    let mut allocator = Allocator::<u16>::with_max_allocs(1 << 20, 32);
    assert_eq!([(); 2].map(|()| allocator.allocate(1 << 16).unwrap().offset), [0, 0]);
}

#[test]
fn it_is_full_two_allocations_short_of_its_maximum() {
    let mut allocator = Allocator::<u32>::with_max_allocs(1 << 20, 32);
    assert_eq!(std::iter::from_fn(|| allocator.allocate(1)).count(), 30);
    assert_eq!(allocator.storage_report().total_free_space, 0);
}

#[test]
#[should_panic = "max_allocs < NI::MAX - 1"]
fn with_16_bit_nodes_new_always_panics() {
    Allocator::<u16>::new(1024);
}
