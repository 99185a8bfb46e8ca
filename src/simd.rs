//! The instruction set for code that runs inside gatefold.

use crate::lanes::word::Path;
use std::sync::LazyLock;

/// The best path that the CPU has, or a lower one if `GATEFOLD_SIMD` is `avx2` or `portable`.
pub fn path() -> Path {
    static PATH: LazyLock<Path> =
        LazyLock::new(|| match std::env::var("GATEFOLD_SIMD").as_deref() {
            Ok("portable") => Path::Portable,
            Ok("avx2") if Path::Avx2.is_available() => Path::Avx2,
            _ => Path::best(),
        });
    *PATH
}

/// Runs `$work` compiled for [`path`], with `$simd` as its `fearless_simd` token.
/// That crate's own macro has more levels, each of which costs compile time.
macro_rules! dispatch {
    ($simd:pat => $work:expr) => {{
        use fearless_simd::Level;
        #[cfg(target_arch = "x86_64")]
        use fearless_simd::Simd;
        match ($crate::simd::path(), Level::new()) {
            #[cfg(target_arch = "x86_64")]
            ($crate::lanes::word::Path::Avx512, Level::Avx512(token)) => token.vectorize(
                #[inline(always)]
                || {
                    let $simd = token;
                    $work
                },
            ),
            #[cfg(target_arch = "x86_64")]
            (path, level)
                if path != $crate::lanes::word::Path::Portable && level.as_avx2().is_some() =>
            {
                let Some(token) = level.as_avx2() else {
                    unreachable!()
                };
                token.vectorize(
                    #[inline(always)]
                    || {
                        let $simd = token;
                        $work
                    },
                )
            }
            _ => {
                let $simd = $crate::simd::baseline();
                $work
            }
        }
    }};
}
pub(crate) use dispatch;

/// What every CPU of the architecture has.
#[inline(always)]
pub(crate) fn baseline() -> impl fearless_simd::Simd {
    #[cfg(target_arch = "x86_64")]
    let token = fearless_simd::Level::baseline().as_sse2();
    #[cfg(target_arch = "aarch64")]
    let token = fearless_simd::Level::baseline().as_neon();
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    let token = Some(fearless_simd::Fallback::new());
    token.expect("the baseline is part of the architecture")
}
