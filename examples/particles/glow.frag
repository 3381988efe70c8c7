#version 450
// Adds up the glow of the first `steps` particles.
layout(std430, binding = 0) readonly buffer Particles { vec4 particles[]; };
layout(push_constant) uniform Work { uint steps; uint frame; };
layout(location = 0) out vec4 colour;

void main()
{
    vec2 position = gl_FragCoord.xy / 128 - 1;
    float glow = 0;
    for (uint i = 0; i < steps; i++)
        glow += particles[i].z * exp(-40 * distance(position, particles[i].xy));
    colour = vec4(glow, 0.6 * glow, 0.2 * glow, 1);
}
