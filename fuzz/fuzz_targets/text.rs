//! The reader of text logs.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    redig_fuzz::decoders::log(bytes);
});
