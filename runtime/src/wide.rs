//! Lets plain loops use a host's widest vectors.

/// Runs `work`, whose inlined loops are compiled a second time for AVX2 where that may be there.
#[inline(always)]
pub(crate) fn accelerated<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
    {
        cpufeatures::new!(has_avx2, "avx2", "bmi1", "popcnt");
        #[target_feature(enable = "avx2,bmi1,popcnt")]
        fn with_avx2<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        if has_avx2::get() {
            // SAFETY: they were just detected.
            #[allow(unsafe_code)]
            return unsafe { with_avx2(work) };
        }
    }
    work()
}
