//! The instruction set for code that runs inside gatefold.

use crate::lanes::word::Path;
use std::sync::LazyLock;

/// The best path that the CPU has, or a lower one if `GATEFOLD_SIMD` is `avx2` or `portable`.
pub fn path() -> Path {
    static PATH: LazyLock<Path> = LazyLock::new(|| match std::env::var("GATEFOLD_SIMD").as_deref() {
        Ok("portable") => Path::Portable,
        Ok("avx2") if Path::Avx2.is_available() => Path::Avx2,
        _ => Path::best(),
    });
    *PATH
}

/// [`path`] for `fearless_simd`.
pub(crate) fn level() -> fearless_simd::Level {
    use fearless_simd::Level;
    match path() {
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        Path::Avx2 => Level::new().as_avx2().map_or(Level::baseline(), Level::Avx2),
        Path::Portable => Level::baseline(),
        _ => Level::new(),
    }
}
