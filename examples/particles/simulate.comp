#version 450
// Moves each particle around a vortex, in `steps` small steps.
layout(local_size_x = 64) in;
layout(std430, binding = 0) buffer Particles { vec4 particles[]; }; // position, then light
layout(push_constant) uniform Work { uint steps; uint frame; };

void main()
{
    uint index = gl_GlobalInvocationID.x;
    vec2 position = frame == 0 ? 0.9 * vec2(sin(index * 12.9898), sin(index * 78.233))
                               : particles[index].xy;
    for (uint i = 0; i < steps; i++) {
        float angle = 0.01 / (float(steps) * (0.1 + dot(position, position)));
        position = mat2(cos(angle), sin(angle), -sin(angle), cos(angle)) * position;
    }
    particles[index].xy = position;
}
