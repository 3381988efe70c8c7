"""Ten labelled compute and render passes through wgpu, and a hash of what they made."""

import hashlib

import wgpu
from wgpu.backends.wgpu_native.extras import set_instance_extras

set_instance_extras(backends=["Vulkan"], flags=["Debug"])
device = wgpu.gpu.request_adapter_sync().request_device_sync()
module = device.create_shader_module(code="""
    @group(0) @binding(0) var<storage, read_write> numbers: array<u32>;
    @compute @workgroup_size(64) fn step(@builtin(global_invocation_id) id: vec3u) {
        numbers[id.x] = numbers[id.x] * 3u + id.x;
    }
    @vertex fn corner(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
        return vec4f(f32(i & 1u) * 4.0 - 1.0, f32(i >> 1u) * 4.0 - 1.0, 0.0, 1.0);
    }
    @fragment fn shade(@builtin(position) at: vec4f) -> @location(0) vec4f { return at / 64.0; }
""")
numbers = device.create_buffer(size=4096, usage="STORAGE|COPY_SRC")
image = device.create_texture(size=(64, 64, 1), format="rgba8unorm",
                              usage="RENDER_ATTACHMENT|COPY_SRC")
compute = device.create_compute_pipeline(label="step", layout="auto", compute={"module": module})
render = device.create_render_pipeline(
    label="shade", layout="auto", vertex={"module": module},
    fragment={"module": module, "targets": [{"format": image.format}]})
group = device.create_bind_group(layout=compute.get_bind_group_layout(0),
                                 entries=[{"binding": 0, "resource": {"buffer": numbers}}])

for _ in range(10):
    encoder = device.create_command_encoder()
    encoder.push_debug_group("frame")
    stepping = encoder.begin_compute_pass(label="simulate")
    stepping.set_pipeline(compute)
    stepping.set_bind_group(0, group)
    stepping.dispatch_workgroups(16)
    stepping.end()
    drawing = encoder.begin_render_pass(label="draw", color_attachments=[
        {"view": image.create_view(), "load_op": "clear", "store_op": "store"}])
    drawing.set_pipeline(render)
    drawing.draw(3)
    drawing.end()
    encoder.pop_debug_group()
    device.queue.submit([encoder.finish()])

pixels = device.queue.read_texture({"texture": image}, {"bytes_per_row": 256}, image.size)
print(hashlib.sha256(bytes(device.queue.read_buffer(numbers)) + bytes(pixels)).hexdigest())
