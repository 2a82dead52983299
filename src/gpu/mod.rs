//! Search and gather as compute shaders, on wgpu. The same code runs on WebGPU and natively.
//!
//! Each `.wgsl` file is named after its CPU twin. Nothing here assumes that data fits one binding or
//! one dispatch, or that a submission ran: a lost device gives zeros, not errors.

mod batch;
mod buffer;
mod device;
mod search;
mod shader;

pub use batch::{GpuBatch, GpuLoader};
pub use buffer::Buffer;
pub use device::{Gpu, Host, Limits};
