//! The choice of vector instructions, made at run time.
//!
//! Every width must give the same bits. So kernels work lane by lane, never fuse a multiply with an add, and let no
//! minimum or maximum of a NaN reach a result. What a kernel calls must be `#[inline(always)]`, or it is built for
//! the baseline.

use std::sync::OnceLock;

use fearless_simd::Level;

static CHOSEN: OnceLock<Level> = OnceLock::new();

#[cfg(test)]
thread_local! {
    static UNDER_TEST: std::cell::Cell<Option<Level>> = const { std::cell::Cell::new(None) };
}

/// Builds `$kernel` once for each width, and runs the one that was chosen.
macro_rules! vectorized {
    ($simd:pat => $kernel:expr) => {
        fearless_simd::dispatch!($crate::numeric::simd::level(), $simd => $kernel)
    };
}
pub(crate) use vectorized;

/// The widest that this machine has, unless another was chosen.
#[inline]
pub(crate) fn level() -> Level {
    #[cfg(test)]
    if let Some(level) = UNDER_TEST.get() {
        return level;
    }
    *CHOSEN.get_or_init(Level::new)
}

/// The widths that this machine has, by name, narrowest first.
#[cfg(any(test, feature = "cli"))]
pub(crate) fn widths() -> Vec<(&'static str, Level)> {
    let widest = Level::new();
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    let known = [
        widest.as_sse2().map(|simd| ("sse2", Level::Sse2(simd))),
        widest.as_sse4_2().map(|simd| ("sse4.2", Level::Sse4_2(simd))),
        widest.as_avx2().map(|simd| ("avx2", Level::Avx2(simd))),
        widest.as_avx512().map(|simd| ("avx512", Level::Avx512(simd))),
    ];
    #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
    let known = [None];
    let known: Vec<_> = known.into_iter().flatten().collect();
    if known.is_empty() { vec![("baseline", widest)] } else { known }
}

/// Has the whole process use one of the [`widths`]. It is too late once a kernel has run.
pub(crate) fn choose(level: Level) {
    CHOSEN.get_or_init(|| level);
}

#[cfg(test)]
pub(crate) fn at_every_width(mut test: impl FnMut(&str)) {
    for (name, level) in widths() {
        UNDER_TEST.set(Some(level));
        test(name);
    }
    UNDER_TEST.set(None);
}
