//! Zeroed arrays for tables that are read at random: on huge pages where the system has them, with prefetching.

use crate::error::Result;
use crate::limits::{Budget, Claim, refused};
use bytemuck::Pod;
use memmap2::MmapMut;
use std::sync::atomic::AtomicU64;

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

/// Words that threads share.
pub struct SharedSlab {
    words: *const [AtomicU64],
    _owner: Slab<Word>,
}

/// A `u64`, aligned as an atomic one is on every target.
#[derive(Clone, Copy, Pod, bytemuck::Zeroable)]
#[repr(C, align(8))]
struct Word(u64);

#[allow(unsafe_code)]
// SAFETY: it owns the memory that it points to, and hands that out only as atomics.
unsafe impl Send for SharedSlab {}

#[allow(unsafe_code)]
// SAFETY: as above.
unsafe impl Sync for SharedSlab {}

impl SharedSlab {
    pub fn zeroed(len: usize, budget: &Budget) -> Result<Self> {
        let mut owner = Slab::<Word>::zeroed(len, budget)?;
        Ok(Self { words: std::ptr::slice_from_raw_parts(owner.as_mut_ptr().cast(), len), _owner: owner })
    }
}

impl std::ops::Deref for SharedSlab {
    type Target = [AtomicU64];

    #[inline(always)]
    #[allow(unsafe_code)]
    fn deref(&self) -> &[AtomicU64] {
        // SAFETY: the pointer was taken mutably from memory that lives as long as `self`, does not move, and is reached
        // in no other way. A `Word` has the size and the alignment of an atomic.
        unsafe { &*self.words }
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
