//! The loader of saved diff layers.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    redig_fuzz::decoders::save(bytes);
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    redig_fuzz::framing::mutate_save(data, size, max_size, seed)
});
