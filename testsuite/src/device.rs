//! Something that runs PTX: the interpreter or a GPU.

use bytemuck::Pod;

pub type Result<T> = std::result::Result<T, String>;

pub struct Launch<'a> {
    pub kernel: &'a str,
    pub grid: [u32; 3],
    pub block: [u32; 3],
    /// For `extern __shared__`.
    pub shared_bytes: u32,
    pub arguments: Vec<Vec<u8>>,
}

/// A one-dimensional [`Launch`]: `launch!("kernel", blocks, threads; arguments…)`.
#[macro_export]
macro_rules! launch {
    ($kernel:expr, $blocks:expr, $threads:expr; $($argument:expr),*) => {
        $crate::device::Launch {
            kernel: $kernel,
            grid: [$blocks, 1, 1],
            block: [$threads, 1, 1],
            shared_bytes: 0,
            arguments: vec![$(bytemuck::bytes_of(&$argument).to_vec()),*],
        }
    };
}

/// A loaded module and its memory. Addresses are generic.
pub trait Device {
    fn allocate(&mut self, size: usize) -> Result<u64>;
    fn variable(&mut self, name: &str) -> Result<u64>;
    fn write(&mut self, address: u64, bytes: &[u8]) -> Result<()>;
    fn read(&mut self, address: u64, size: usize) -> Result<Vec<u8>>;
    /// Returns when the kernel has finished.
    fn launch(&mut self, launch: &Launch) -> Result<()>;
    /// What `vprintf` has printed since the last call. A GPU's driver prints it to standard output instead.
    fn take_output(&mut self) -> Option<Vec<u8>>;
}

impl dyn Device + '_ {
    pub fn upload<T: Pod>(&mut self, values: &[T]) -> Result<u64> {
        let address = self.allocate(size_of_val(values))?;
        self.write(address, bytemuck::cast_slice(values)).map(|()| address)
    }

    pub fn download<T: Pod>(&mut self, address: u64, count: usize) -> Result<Vec<T>> {
        Ok(self
            .read(address, count * size_of::<T>())?
            .chunks(size_of::<T>())
            .map(bytemuck::pod_read_unaligned)
            .collect())
    }

    pub fn set<T: Pod>(&mut self, variable: &str, value: T) -> Result<()> {
        let address = self.variable(variable)?;
        self.write(address, bytemuck::bytes_of(&value))
    }
}
