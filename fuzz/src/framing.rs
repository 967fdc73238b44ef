//! Mutators that mend checksums. Without them, hardly any input would get past the first one.

use libfuzzer_sys::fuzzer_mutate;

const LOG_HEADER: usize = 16;
const LENGTH: usize = 8;
const CHECKSUM: usize = 4;

/// One mutation in this many is left unmended, for the code that finds damage.
const RAW_EVERY: u32 = 8;

/// Changes `data[start..end]` by libFuzzer's own mutations, and puts `frame` of the result in place of it and of
/// the `around` bytes before and after it.
fn reframe(
    data: &mut [u8],
    size: usize,
    max_size: usize,
    (start, end): (usize, usize),
    (before, after): (usize, usize),
    frame: impl Fn(&[u8]) -> Vec<u8>,
) -> usize {
    let room = max_size - (size - (end - start));
    let mut body = data[start..end].to_vec();
    body.resize(room, 0);
    let length = fuzzer_mutate(&mut body, end - start, room);
    let whole = [&data[..start - before], &frame(&body[..length]), &data[end + after..size]].concat();
    data[..whole.len()].copy_from_slice(&whole);
    whole.len()
}

/// Mutates the body of one record of a binary log.
pub fn mutate_log(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let (mut bodies, mut at) = (Vec::new(), LOG_HEADER);
    while let Some(length) = data[..size].get(at..).and_then(<[u8]>::first_chunk) {
        let start = at + LENGTH;
        let end = start.saturating_add(u32::from_le_bytes(*length) as usize);
        at = end.saturating_add(CHECKSUM);
        bodies.extend((start < end && at <= size).then_some((start, end)));
    }
    if seed.is_multiple_of(RAW_EVERY) || bodies.is_empty() || size > max_size {
        return fuzzer_mutate(data, size, max_size);
    }
    let body = bodies[(seed / RAW_EVERY) as usize % bodies.len()];
    reframe(data, size, max_size, body, (LENGTH, CHECKSUM), |body| {
        let length = u32::try_from(body.len()).expect("inputs are small");
        [&length.to_le_bytes(), &(!length).to_le_bytes(), body, &crc32fast::hash(body).to_le_bytes()].concat()
    })
}

/// Mutates a saved diff layer.
pub fn mutate_save(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    if seed.is_multiple_of(RAW_EVERY) || size <= CHECKSUM || size > max_size {
        return fuzzer_mutate(data, size, max_size);
    }
    reframe(data, size, max_size, (0, size - CHECKSUM), (0, CHECKSUM), |body| {
        [body, &crc32fast::hash(body).to_le_bytes()].concat()
    })
}
