#version 450
// Sums the light that reaches each particle from `steps` lamps.
layout(local_size_x = 64) in;
layout(std430, binding = 0) buffer Particles { vec4 particles[]; };
layout(push_constant) uniform Work { uint steps; uint frame; };

void main()
{
    uint index = gl_GlobalInvocationID.x;
    vec2 position = particles[index].xy;
    float light = 0;
    for (uint i = 0; i < steps; i++) {
        float reach = distance(position, vec2(float(i) / float(steps) * 2 - 1, 0));
        if (reach < 0.8)
            light += 1 - reach;
    }
    particles[index].z = light / float(steps);
}
