//! A real GPU, through the CUDA driver, which is looked for only when a test runs.

use std::ffi::CString;
use std::sync::Arc;
use std::time::Duration;

use cudarc::driver::{CudaContext, DriverError, result, sys};

use crate::device::{Device, Launch, Result};

/// The driver cannot work out the stack of a kernel that recurses, and its default is a quarter of this.
const STACK_BYTES: usize = 4096;

pub struct Gpu {
    /// Owns the module and the allocations.
    context: Arc<CudaContext>,
    module: sys::CUmodule,
}

fn message(error: DriverError) -> String {
    format!("{error:?}")
}

fn c_string(text: &str) -> Result<CString> {
    CString::new(text).map_err(|error| error.to_string())
}

/// The 90 of `sm_90`, if this machine has a GPU.
pub fn compute_capability() -> Option<i32> {
    // SAFETY: this only tries to open the driver's library.
    let context = unsafe { sys::is_culib_present() }.then(|| CudaContext::new(0))?.ok()?;
    context.compute_capability().ok().map(|(major, minor)| major * 10 + minor)
}

impl Gpu {
    pub fn load(ptx: &str) -> Result<Gpu> {
        let (context, image) = (CudaContext::new(0).map_err(message)?, c_string(ptx)?);
        context.set_limit(sys::CUlimit::CU_LIMIT_STACK_SIZE, STACK_BYTES).map_err(message)?;
        // SAFETY: the image ends with a null byte, and the context is current on this thread.
        let module = unsafe { result::module::load_data(image.as_ptr().cast()) }.map_err(message)?;
        Ok(Gpu { context, module })
    }

    /// How long a launch takes, by the GPU's own clock.
    pub fn time(&mut self, launch: &Launch) -> Result<Duration> {
        let stream = self.context.default_stream();
        let now = || stream.record_event(Some(sys::CUevent_flags::CU_EVENT_DEFAULT)).map_err(message);
        let start = now()?;
        self.start(launch)?;
        Ok(Duration::from_secs_f32(start.elapsed_ms(&now()?).map_err(message)? / 1000.0))
    }

    fn start(&self, launch: &Launch) -> Result<()> {
        let mut arguments: Vec<_> = launch.arguments.iter().map(|bytes| bytes.as_ptr().cast_mut().cast()).collect();
        let (grid, block, stream) = (launch.grid.into(), launch.block.into(), result::stream::null());
        // SAFETY: the context is current, and the driver copies the arguments before it returns.
        unsafe {
            let kernel = result::module::get_function(self.module, c_string(launch.kernel)?).map_err(message)?;
            result::launch_kernel(kernel, grid, block, launch.shared_bytes, stream, &mut arguments).map_err(message)
        }
    }
}

// SAFETY, for each block below: the context is current, the driver checks device addresses, and host buffers outlive
// the calls, which are synchronous.
impl Device for Gpu {
    fn allocate(&mut self, size: usize) -> Result<u64> {
        unsafe { result::malloc_sync(size) }.map_err(message)
    }

    fn variable(&mut self, name: &str) -> Result<u64> {
        let (mut address, mut size, name) = (0, 0, c_string(name)?);
        unsafe { sys::cuModuleGetGlobal_v2(&mut address, &mut size, self.module, name.as_ptr()) }
            .result()
            .map_err(message)?;
        Ok(address)
    }

    fn write(&mut self, address: u64, bytes: &[u8]) -> Result<()> {
        unsafe { result::memcpy_htod_sync(address, bytes) }.map_err(message)
    }

    fn read(&mut self, address: u64, size: usize) -> Result<Vec<u8>> {
        let mut bytes = vec![0; size];
        unsafe { result::memcpy_dtoh_sync(&mut bytes, address) }.map_err(message).map(|()| bytes)
    }

    fn launch(&mut self, launch: &Launch) -> Result<()> {
        self.start(launch)?;
        result::ctx::synchronize().map_err(message)
    }

    fn take_output(&mut self) -> Option<Vec<u8>> {
        None
    }
}
