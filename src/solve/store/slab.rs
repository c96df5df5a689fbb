//! Zeroed arrays for tables that are read at random: on huge pages where the system has them, with prefetching.

use crate::error::Result;
use crate::limits::{Budget, Claim, refused};
use bytemuck::Pod;
use memmap2::MmapMut;

const HUGE_PAGE: usize = 2 << 20;

enum Memory<T> {
    Small(Vec<T>),
    Mapped(MmapMut),
}

pub struct Slab<T> {
    memory: Memory<T>,
    _claim: Claim,
}

impl<T: Pod> Slab<T> {
    pub fn zeroed(len: usize, budget: &Budget) -> Result<Self> {
        let bytes = len.saturating_mul(size_of::<T>());
        let mut claim = budget.claim();
        claim.set(bytes)?;
        if bytes < HUGE_PAGE || cfg!(target_family = "wasm") {
            return Ok(Self { memory: Memory::Small(vec![T::zeroed(); len]), _claim: claim });
        }
        let map = MmapMut::map_anon(bytes).map_err(|_| refused())?;
        // It is only advice: the table works without.
        #[cfg(target_os = "linux")]
        let _ = map.advise(memmap2::Advice::HugePage);
        Ok(Self { memory: Memory::Mapped(map), _claim: claim })
    }
}

impl<T: Pod> std::ops::Deref for Slab<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        match &self.memory {
            Memory::Small(items) => items,
            Memory::Mapped(map) => bytemuck::cast_slice(map),
        }
    }
}

impl<T: Pod> std::ops::DerefMut for Slab<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        match &mut self.memory {
            Memory::Small(items) => items,
            Memory::Mapped(map) => bytemuck::cast_slice_mut(map),
        }
    }
}

/// Starts fetching `items[index]` into the cache.
#[inline(always)]
#[allow(unsafe_code)]
pub fn prefetch<T>(items: &[T], index: usize) {
    let address = items.as_ptr().wrapping_add(index);
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has the instruction, and it reads nothing that the program can see.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    let _ = address;
}
