use tch::{Kind, Tensor};

/// Rows of `f32` that libtorch and plain loops take turns on, without copying.
pub(super) struct Matrix {
    /// Contiguous, on the CPU, and the only handle on its storage.
    tensor: Tensor,
    width: usize,
}

#[expect(unsafe_code, reason = "tch has no other view of a tensor's values than a copy")]
impl Matrix {
    /// Takes over the result of an operation, which nothing else may refer to.
    pub fn new(fresh: Tensor) -> Self {
        let tensor = fresh.to_device(tch::Device::Cpu).to_kind(Kind::Float).contiguous();
        let width = tensor.size().last().map_or(1, |&width| width.max(1) as usize);
        Self { tensor, width }
    }

    pub fn into_tensor(self) -> Tensor {
        self.tensor
    }

    pub fn rows(&mut self) -> std::slice::ChunksExactMut<'_, f32> {
        let values = match self.tensor.numel() {
            0 => &mut [],
            // SAFETY: `new` made the storage `count` adjacent floats, and `self` stays borrowed.
            count => unsafe { std::slice::from_raw_parts_mut(self.tensor.data_ptr().cast(), count) },
        };
        values.chunks_exact_mut(self.width)
    }
}

/// Runs loops with the 256-bit instructions, where the processor has them. The results are the same bit for bit.
#[expect(unsafe_code, reason = "a build for any x86-64 has no other way to use them")]
#[inline]
pub(super) fn with_wide_vectors<T>(loops: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        #[target_feature(enable = "avx2")]
        fn with_avx2<T>(loops: impl FnOnce() -> T) -> T {
            loops()
        }
        // SAFETY: the processor has AVX2.
        return unsafe { with_avx2(loops) };
    }
    loops()
}
