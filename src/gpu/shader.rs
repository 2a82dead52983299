//! Shaders specialised on constants, and the cache of their pipelines.

use super::device::Gpu;

/// Threads in a workgroup, in every shader.
pub const WORKGROUP: usize = 64;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Shader {
    /// Declarations that go before `sources`. WGSL's `override` cannot size an array in a function.
    header: String,
    sources: &'static [&'static str],
}

impl Shader {
    pub fn new(sources: &'static [&'static str], constants: &[(&str, usize)]) -> Self {
        let shared = [("WORKGROUP", WORKGROUP), ("NONE", u32::MAX as usize)];
        let header = shared
            .iter()
            .chain(constants)
            .map(|(name, value)| format!("const {name} = {value}u;\n"))
            .collect();
        Self { header, sources }
    }

    pub fn with_alias(mut self, name: &str, target: &str) -> Self {
        self.header += &format!("alias {name} = {target};\n");
        self
    }
}

/// A pipeline with its bindings, ready to be recorded.
pub struct Dispatch {
    pipeline: wgpu::ComputePipeline,
    bindings: wgpu::BindGroup,
    workgroups: u32,
}

impl Gpu {
    pub(super) fn pipeline(&self, shader: &Shader) -> wgpu::ComputePipeline {
        let compile = || {
            let source =
                wgpu::ShaderSource::Wgsl((shader.header.clone() + &shader.sources.concat()).into());
            self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some("nhood"),
                layout: None,
                module: &self.device.create_shader_module(wgpu::ShaderModuleDescriptor {
                    label: Some("nhood"),
                    source,
                }),
                entry_point: Some("main"),
                compilation_options: Default::default(),
                cache: None,
            })
        };
        self.pipelines.borrow_mut().entry(shader.clone()).or_insert_with(compile).clone()
    }

    /// Binds `resources` in order. The dispatch has `threads` threads if the device allows as many;
    /// a shader that may be given more must loop.
    pub(super) fn dispatch<'a>(
        &self,
        pipeline: &wgpu::ComputePipeline,
        resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
        threads: usize,
    ) -> Dispatch {
        let entries: Vec<_> = (0..)
            .zip(resources)
            .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource })
            .collect();
        let layout = &pipeline.get_bind_group_layout(0);
        Dispatch {
            pipeline: pipeline.clone(),
            bindings: self.device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout,
                entries: &entries,
            }),
            workgroups: threads.div_ceil(WORKGROUP).min(self.limits.workgroups) as u32,
        }
    }

    /// Submits whatever `encoder` holds and then `dispatches`, each of which sees the writes of those
    /// before it.
    pub(super) fn submit(&self, mut encoder: wgpu::CommandEncoder, dispatches: &[Dispatch]) {
        let mut pass = encoder.begin_compute_pass(&Default::default());
        for Dispatch { pipeline, bindings, workgroups } in dispatches {
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, bindings, &[]);
            pass.dispatch_workgroups(*workgroups, 1, 1);
        }
        drop(pass);
        self.queue.submit([encoder.finish()]);
    }

    pub(super) fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }
}
